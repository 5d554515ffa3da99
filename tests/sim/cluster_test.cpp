#include <doctest/doctest.h>

#include "random_query.h"
#include "sim/cpu_sharing.h"
#include "sim/page_cache.h"
#include "sim/simulate.h"

namespace joinsim::sim {
namespace {

constexpr const char* kShuffleBoth = "SELECT /*+ MERGE(customers) */ * FROM orders JOIN customers USING (customer_id)";

std::size_t repeats_in(const Prediction& run) {
  return std::ranges::count_if(run.stages, [](const StageResult& stage) { return stage.name.ends_with("(again)"); });
}

}  // namespace

TEST_CASE("tasks share cores only once they outnumber them, and a second thread adds a little") {
  model::CostModel model{.scaling = {.second_thread = 0.25}};
  CHECK(stretch_under({8, 8, 8}, model) == 1);
  CHECK(stretch_under({16, 16, 8}, model) == doctest::Approx(2));
  CHECK(stretch_under({4, 4, 8, 2}, model) == 1);
  CHECK(stretch_under({8, 8, 8, 2}, model) == doctest::Approx(1.6));
  CHECK(stretch_under({16, 4, 8}, model) == 1);  // They mostly wait.
  // Half of 32 tasks' time is CPU time, which 8 cores get through in no less than twice their own time.
  CHECK(stretch_under({32, 16, 8}, model) == doctest::Approx(2).epsilon(0.01));
}

TEST_CASE("the page cache takes a burst of writes, and no more until the disk has caught up") {
  PageCache cache(GiB * 10, 0.1, Rate(GiB.value));
  CHECK(cache.write(GiB, Seconds(0)) == Bytes());
  CHECK(cache.write(GiB * 2, Seconds(0)) == GiB * 2);
  CHECK(cache.write(GiB, Seconds(3)) == Bytes());
  CHECK(cache.share_missed(GiB * 10) == 0);
  CHECK(cache.share_missed(GiB * 40) == 0.75);
}

TEST_CASE("many small blocks make a shuffle wait for a disk's operations, unless they are cached") {
  const auto reading = [](const char* operations, const char* memory) {
    const Prediction run = predicted(shop(kShuffleBoth, {{"tables.orders.scale", "40"},
                                                         {"spark.sql.shuffle.partitions", "8000"},
                                                         {"spark.sql.adaptive.enabled", "false"},
                                                         {"cluster.disk_iops", operations},
                                                         {"cluster.hosts", "10"},
                                                         {"cluster.memory", memory}}));
    return run.stages.back().end - run.stages.back().start;
  };
  CHECK(reading("1000", "10GB") > reading("200000", "10GB") * 3);
  CHECK(reading("1000", "200GB") / reading("200000", "200GB") == doctest::Approx(1));
}

TEST_CASE("a stage of like tasks has a tail, which leaves its mean alone") {
  const auto prepared = prepare::prepare(shop(kShuffleBoth, {{"spark.sql.adaptive.enabled", "false"}}).load());
  model::CostModel even = model::CostModel::built_in();
  even.scaling.task_spread = even.scaling.brief_spread = 0;
  const StageResult usual = simulate(prepared.scenario, prepared.optimized, model::CostModel::built_in()).stages.back();
  const StageResult plain = simulate(prepared.scenario, prepared.optimized, even).stages.back();
  CHECK(usual.longest_task > plain.longest_task * 1.1);
  CHECK(usual.time.total() / plain.time.total() == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE("a newer processor is faster, unless the model was calibrated on unknown hosts") {
  const auto on = [](const char* instance, const model::CostModel& model) {
    const auto prepared = prepare::prepare(shop(kShuffleBoth, {{"cluster.instance", instance}}).load());
    return simulate(prepared.scenario, prepared.optimized, model).time[Activity::Sort];
  };
  const model::CostModel calibrated = model::CostModel::parse(R"({"format": 1})");
  CHECK(on("r8gd.4xlarge", model::CostModel::built_in()) < on("r6gd.4xlarge", model::CostModel::built_in()) * 0.8);
  CHECK(on("r8gd.4xlarge", calibrated) / on("r6gd.4xlarge", calibrated) == doctest::Approx(1).epsilon(0.03));
}

TEST_CASE("hosts are paid for whole, so memory that leaves CPUs idle costs money") {
  const auto hosts = [](const std::vector<advise::Edit>& edits) {
    const Prediction run = predicted(edited(shop(kShuffleBoth, {{"cluster.instance", "m6id.4xlarge"}}), edits));
    return run.host_time / run.seconds;
  };
  CHECK(hosts({}) == doctest::Approx(3));
  CHECK(hosts({{"spark.executor.memory", "40g"}}) == doctest::Approx(10));
  CHECK(hosts({{"cluster.hosts", "20"}}) == doctest::Approx(20));
}

TEST_CASE("lost hosts take their shuffle files along, and just those are written again") {
  const auto document = shop(kShuffleBoth, {{"tables.orders.scale", "20"}, {"spark.sql.adaptive.enabled", "false"}});
  const Prediction calm = predicted(document);
  const auto losing = [&](const StageResult& during, const std::vector<advise::Edit>& edits = {}) {
    const std::string loss = fmt::format(R"({{"hosts": 2, "at": "{}s"}})", (during.start + during.end).value / 2);
    return predicted(edited(document.with("cluster.losses", loss), edits));
  };
  const double maps = calm.stages[0].tasks + calm.stages[1].tasks;

  const Prediction late = losing(calm.stages.back());
  CHECK(late.outcome == Outcome::Ok);
  CHECK(late.failed_tasks >= 8);
  CHECK(repeats_in(late) == 2);
  CHECK((late.tasks - calm.tasks) / maps == doctest::Approx(0.2).epsilon(0.03));
  CHECK(late.seconds > calm.seconds);
  // A shuffle service dies with its host.
  CHECK(repeats_in(losing(calm.stages.back(), {{"spark.shuffle.service.enabled", "true"}})) == 2);
  CHECK(losing(calm.stages.back(),
               {{"spark.decommission.enabled", "true"}, {"spark.storage.decommission.enabled", "true"}})
            .tasks == calm.tasks);

  const Prediction early = losing(calm.stages[0]);
  CHECK(early.outcome == Outcome::Ok);
  CHECK((early.tasks - calm.tasks) / maps == doctest::Approx(0.1).epsilon(0.03));
}

TEST_CASE("files that a repeated stage reads are written again too") {
  const Prediction run =
      predicted(shop("SELECT name, note, count(*) FROM orders JOIN customers USING (customer_id) GROUP BY 1, 2",
                     {{"cluster.losses", R"({"hosts": 2, "at": "95%"})"}}));
  CHECK(run.outcome == Outcome::Ok);
  CHECK(repeats_in(run) == 3);
}

TEST_CASE("a query outlives any losses") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Chooser choose{seed};
    const auto loss = [&] {
      return fmt::format(R"({{"hosts": {}, "at": "{}%"}})", choose({"1", "3", "10", "99"}),
                         choose({"0", "20", "60", "90", "99"}));
    };
    const auto document =
        shop("SELECT name, count(*) FROM orders JOIN customers USING (customer_id) GROUP BY 1 ORDER BY 2",
             {{"spark.sql.adaptive.enabled", choose({"true", "false"})},
              {"spark.speculation", choose({"true", "false"})},
              {"spark.dynamicAllocation.enabled", choose({"true", "false"})},
              {"strategy", choose({"merge", "broadcast"})}});
    const std::string first = loss(), second = loss();
    const Prediction run = predicted(document.with("cluster.losses", fmt::format("[{}, {}]", first, second)));
    CAPTURE(seed);
    CHECK(run.outcome == Outcome::Ok);
    CHECK(run.seconds >= predicted(document).seconds * 0.95);
  }
}

TEST_CASE("a broadcast with a string key and wide rows fails where Spark's did") {
  const auto with_rows = [](const char* rows) {
    const auto document = scenario::Document::parse(R"({
      "conf": {"spark.executor.instances": 1, "spark.executor.memory": "4g", "spark.driver.memory": "800m"},
      "tables": {"a": {"rows": 1000, "columns": {"k": {"type": "string", "width": 18, "unique": true}}},
                 "b": {"columns": {"k": {"type": "string", "width": 18, "unique": true}, "pad": {"width": 200}}}},
      "query": "SELECT /*+ BROADCAST(b) */ * FROM a JOIN b ON a.k = b.k"})");
    return predicted(document.with("tables.b.rows", rows)).outcome;
  };
  CHECK(with_rows("732000") == Outcome::Ok);
  CHECK(with_rows("786000") == Outcome::DriverOom);
}

}  // namespace joinsim::sim
