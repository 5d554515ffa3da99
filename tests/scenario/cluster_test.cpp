#include <doctest/doctest.h>

#include "scenario/document.h"
#include "scenario/instances.h"

namespace joinsim::scenario {
namespace {

Scenario cluster_with(const std::string& conf, const std::string& cluster) {
  return Document::parse(R"({"tables": {"t": {"rows": 1}}, "query": "SELECT 1 FROM t", "conf": {)" + conf +
                         R"(}, "cluster": {)" + cluster + "}}")
      .load();
}

}  // namespace

TEST_CASE("every machine type is complete and plausible") {
  const std::vector<std::string> names = instance_names();
  CHECK(names.size() > 500);
  for (const std::string& name : names) {
    const Instance instance = find_instance(name).value();
    const double usual = usual_hour_price(instance.vcpus, instance.memory);
    const double price = instance.hour_price.value_or(usual);
    CHECK_MESSAGE((price > usual / 3 && price < usual * 3), name);
    CHECK_MESSAGE((instance.disk.rate.value > 1e7 && instance.disk.operations >= 1000 && instance.network.value > 1e7),
                  name);
  }
}

TEST_CASE("a machine type supplies the hardware, in any spelling, and other keys override it") {
  const Cluster named = cluster_with("", R"("instance": " R6G.12xlarge", "disk": "1GB/s")").cluster;
  CHECK(named.vcpus == 48);
  CHECK(named.network.value == 20e9 / 8);
  CHECK(named.disk.value == GiB.value);
  CHECK(named.host_hour_price == doctest::Approx(2.419));
  CHECK(cluster_with("", R"("instance": "e16ds_v5")").cluster.instance == "Standard_E16ds_v5");
  CHECK(cluster_with("", R"("instance": "n2-highmem-16", "vcpus": 8)").cluster.vcpus == 8);
}

TEST_CASE("executors are placed as their master would") {
  struct Case {
    const char *conf, *cluster;
    int executors, cores, on_a_host;
  };
  for (
      const Case& each : {
          Case{R"("spark.executor.cores": 4, "spark.executor.instances": 9)", R"("instance": "m5.4xlarge")", 9, 4, 4},
          {R"("spark.executor.memory": "20g", "spark.executor.instances": 9)", R"("instance": "m5.4xlarge")", 9, 1, 2},
          {R"("spark.executor.instances": 9)", R"("hosts": 4)", 9, 1, 3},
          {R"("spark.executor.instances": 9)", R"("hosts": 3, "executors_per_host": 3)", 9, 1, 3},
          {R"("spark.master": "spark://m")", R"("instance": "m5.4xlarge", "hosts": 5)", 5, 16, 1},
          {R"("spark.master": "spark://m", "spark.executor.cores": 4)", R"("vcpus": 16, "hosts": 5)", 20, 4, 4},
          {R"("spark.master": "spark://m", "spark.cores.max": 20)", R"("vcpus": 16, "hosts": 5)", 5, 4, 1},
          {R"("spark.master": "spark://m", "spark.cores.max": 40, "spark.executor.cores": 4, "spark.executor.instances": 2)",
           "", 10, 4, 1},
      }) {
    const Scenario scenario = cluster_with(each.conf, each.cluster);
    const std::string name = std::string(each.conf) + " on " + each.cluster;
    CAPTURE(name);
    CHECK(scenario.conf.executors() == each.executors);
    CHECK(scenario.conf.executor_cores() == each.cores);
    CHECK(scenario.cluster.executors_per_host == each.on_a_host);
  }
}

TEST_CASE("each master has its rule for the overhead") {
  const auto overhead = [](const std::string& conf, bool runs_python = false) {
    return cluster_with(R"("spark.executor.memory": "10g")" + conf, "").conf.executor_overhead(runs_python) / GiB;
  };
  CHECK(overhead("", true) == doctest::Approx(1));
  CHECK(overhead(R"(, "spark.master": "k8s://c")") == doctest::Approx(1));
  CHECK(overhead(R"(, "spark.master": "k8s://c")", true) == doctest::Approx(4));
  CHECK(overhead(R"(, "spark.master": "k8s://c", "spark.kubernetes.memoryOverheadFactor": 0.2)", true) ==
        doctest::Approx(2));
  CHECK(overhead(R"(, "spark.master": "k8s://c", "spark.executor.memoryOverheadFactor": 0.3)", true) ==
        doctest::Approx(3));
  CHECK(overhead(R"(, "spark.yarn.executor.memoryOverhead": 8192)") == 8);
  CHECK(overhead(R"(, "spark.executor.memoryOverhead": "2g", "spark.yarn.executor.memoryOverhead": 8192)") == 2);
  CHECK(overhead(R"(, "spark.yarn.executor.memoryOverhead": 8192, "spark.executor.memoryOverhead": "2g")") == 2);
}

}  // namespace joinsim::scenario
