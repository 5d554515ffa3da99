#include "conf/conf.h"

#include <doctest/doctest.h>

#include "conf/grammar.h"
#include "conf/keys.h"
#include "core/error.h"

using namespace joinsim;

namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Conf conf_of(const Pairs& pairs, SparkVersion version = SparkVersion::V4_1) {
  Conf conf(version);
  for (const auto& [key, value] : pairs) conf.set(key, value);
  conf.check();
  return conf;
}

}  // namespace

TEST_CASE("values follow Spark's grammar") {
  struct Case {
    const char *key, *text;
    double value;
  };
  for (const Case& c : {Case{"spark.sql.autoBroadcastJoinThreshold", " 10MB ", 10485760},
                        {"spark.sql.autoBroadcastJoinThreshold", "-1", -1},
                        {"spark.driver.memory", "2048", 0x1p31},
                        {"spark.driver.maxResultSize", "2048", 2048},
                        {"spark.broadcast.blockSize", "1500b", 1024},
                        {"spark.sql.broadcastTimeout", "500ms", 0},
                        {"spark.sql.broadcastTimeout", "2min", 120},
                        {"spark.locality.wait", "1500", 1.5},
                        {"spark.sql.adaptive.enabled", "FALSE", 0}}) {
    CAPTURE(c.key);
    CHECK(parse_setting(*find_setting(c.key), c.text) == c.value);
  }
  for (const char* text : {"1.5g", "1e6", "10 MB", "10MiB", "", "g", "99999999p"}) {
    CHECK_THROWS_AS(conf_of({{"spark.sql.autoBroadcastJoinThreshold", text}}), InputError);
  }
  CHECK(spark_size(1.5 * GiB) == "1536m");
}

TEST_CASE("defaults depend on the release, and on other keys") {
  CHECK(Conf().get(spark::kSpeculationMultiplier) == 3);
  CHECK(Conf(SparkVersion::V3_5).get(spark::kSpeculationMultiplier) == 1.5);
  const Conf old = conf_of({{"spark.sql.maxBroadcastTableSize", "1g"}}, SparkVersion::V3_5);
  CHECK(old.get(spark::kMaxBroadcastTableSize) == 8 * GiB);
  CHECK(conf_of({{"spark.sql.autoBroadcastJoinThreshold", "1m"}}).get(spark::kAdaptiveBroadcastThreshold) == MiB);
  CHECK(!Conf().get(spark::kPageSize));
  CHECK(conf_of({{"spark.buffer.pageSize", "2m"}}).get(spark::kPageSize) == 2 * MiB);
}

TEST_CASE("the master and dynamic allocation decide the executors") {
  const Conf local = conf_of({{"spark.master", "local[6, 3]"}, {"spark.driver.memory", "3g"}});
  CHECK(local.executors() == 1);
  CHECK(local.default_parallelism() == 6);
  CHECK(local.max_task_failures() == 3);
  CHECK(local.executor_heap() == 3 * GiB);
  CHECK(conf_of({{"spark.cores.max", "40"}, {"spark.executor.cores", "4"}}).executors() == 10);
  CHECK(conf_of({{"spark.dynamicAllocation.enabled", "true"}, {"spark.dynamicAllocation.minExecutors", "3"}})
            .executors() == 3);
}

TEST_CASE("what Spark cannot start with is refused") {
  for (const auto& setting : Pairs{{"spark.executor.memory", "400m"},
                                   {"spark.executor.memory", "4096"},
                                   {"spark.driver.memory", "100m"},
                                   {"spark.executor.instances", "0"},
                                   {"spark.task.cpus", "2"},
                                   {"spark.memory.offHeap.enabled", "true"},
                                   {"spark.sql.shuffle.partitions", "0"},
                                   {"spark.master", "local[x]"}}) {
    CAPTURE(setting.first);
    CHECK_THROWS_AS(conf_of({setting}), InputError);
  }
}

TEST_CASE("a key is modelled, honoured by Spark alone, or a mistake") {
  const auto status = [](const char* key) { return status_of_key(key, SparkVersion::V3_5); };
  CHECK(status("spark.sql.shuffle.partitions") == KeyStatus::Modelled);
  CHECK(status("spark.sql.maxBroadcastTableSize") == KeyStatus::NotInRelease);
  CHECK(status("spark.locality.wait.rack") == KeyStatus::NotModelled);
  CHECK(status("spark.serializer") == KeyStatus::NotModelled);
  CHECK(status("spark.hadoop.fs.s3a.fast.upload") == KeyStatus::NotModelled);
  CHECK(status("spark.executer.memory") == KeyStatus::Unknown);
  CHECK(status("spark.sql.adaptive.targetPostShuffleInputSize") == KeyStatus::Unknown);
  CHECK(intended_key("spark.sql.autobroadcastjointhreshold") == "spark.sql.autoBroadcastJoinThreshold");
  CHECK(intended_key("spark.sql.adaptive.targetPostShuffleInputSize") ==
        "spark.sql.adaptive.shuffle.targetPostShuffleInputSize");
}
