#include "eventlog/replay.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "calibrate/anchor.h"
#include "core/error.h"
#include "eventlog/inspection.h"
#include "eventlog/logs.h"
#include "plan/shape.h"
#include "plan_text/syntax.h"
#include "prepare/prepare.h"

namespace joinsim::eventlog {
namespace {

NodePtr planned(const scenario::Document& document) { return prepare::initial_plan(prepare::prepare(document.load())); }

Replay replay_named(const std::string& name) {
  const Application application = read_log(recorded(name + ".zstd"));
  return replay_of(application, chosen_query(application, std::nullopt));
}

const scenario::Column& column_in(const scenario::Scenario& scenario, const std::string& table,
                                  const std::string& column) {
  return *scenario.find(table)->find(column);
}

bool has_hint(const std::string& log) {
  return calibrate::anchored({replay_named(log)}, {}, {}).scenario.json().contains("hints");
}

std::vector<double> hot_keys_of(const std::string& log) {
  std::vector<double> shares;
  const auto leaves = replay_named(log).scenario.json().flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    if (pointer.find("/values/") != std::string::npos || pointer.find("/hot_keys/") != std::string::npos ||
        pointer.ends_with("/nulls"))
      shares.push_back(value);
  }
  return shares;
}

TEST_CASE("every logged query is rebuilt into one that Spark would plan with the same joins") {
  const Application application = read_log(recorded("operators.zstd"));
  int rebuilt = 0;
  for (const auto& entry : application.queries) {
    const Query& query = entry.second;
    if (query.stages.empty()) continue;
    CAPTURE(query.description);
    const Replay replay = replay_of(application, query);
    CHECK(replay.scenario.json().dump().find("hunter2") == std::string::npos);
    std::vector<JoinAlgorithm> logged, ours;
    for (const LoggedNode* join : joins_of(query.plans.front()))
      logged.push_back(plan_text::join_text(join->text).algorithm);
    for (const auto& join : shape_of(planned(calibrate::unanchored(replay, {}))).joins) ours.push_back(join.algorithm);
    CHECK(ours == logged);
    rebuilt += logged.empty() ? 0 : 1;
  }
  CHECK(rebuilt == 21);
}

TEST_CASE("a table's profile comes back from its scan and its shuffle") {
  const scenario::Scenario scenario = replay_named("small-merge").scenario.load();
  CHECK(scenario.find("facts")->rows == 10'646'000);
  CHECK(scenario.find("facts")->size == Bytes(278'307'305));
  CHECK(scenario.find("facts")->files == 8);
  CHECK(column_in(scenario, "facts", "small_id").distinct == 44'000);
  CHECK(column_in(scenario, "small", "id").pattern == scenario::Pattern::Sequence);
  CHECK(std::abs(column_in(scenario, "small", "label").width - 20) < 4);
  CHECK(scenario.conf.executors() == 2);
  CHECK(scenario.conf.executor_heap() == 2 * GiB);
}

TEST_CASE("a string that was never shuffled gets its width from the files") {
  CHECK(std::abs(column_in(replay_named("small-broadcast").scenario.load(), "small", "label").width - 20) < 3);
}

TEST_CASE("a key with 80% of the rows is found: split by AQE or not, NULL, or in the task that died of it") {
  for (const std::string name : {"hot-key-no-aqe", "hot-key-aqe-split", "nulls-left-default", "executor-hot-key"}) {
    CAPTURE(name);
    const std::vector<double> shares = hot_keys_of(name);
    REQUIRE(shares.size() == 1);
    CHECK(shares[0] == doctest::Approx(0.8).epsilon(0.005));
  }
}

TEST_CASE("a stage that ran again shows its one hot key, and no other") {
  const std::vector<double> shares = hot_keys_of("lost-output");
  REQUIRE(shares.size() == 1);
  CHECK(shares[0] == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("a hint is written only where the settings do not explain the join") {
  CHECK(has_hint("small-merge"));
  CHECK_FALSE(has_hint("small-broadcast"));
  CHECK_FALSE(has_hint("star-threshold"));
}

TEST_CASE("a query's own settings outrank the application's") {
  const Conf conf = replay_named("hot-key-aqe-split").scenario.load().conf;
  CHECK(conf.get(spark::kAdvisoryPartitionSize) == 8 * MiB);
}

TEST_CASE("buckets spare the same shuffle as they did in the log") {
  CHECK(shape_of(planned(replay_named("buckets-dimension").scenario)).exchanges == 1);
}

TEST_CASE("a range join keeps its condition") {
  CHECK(replay_named("range-broadcast-default").scenario.load().query.find(" >= cast(id#") != std::string::npos);
}

TEST_CASE("each stage has its tasks, within the query") {
  const Replay replay = replay_named("star-threshold");
  const scenario::Scenario scenario = replay.scenario.load();
  REQUIRE(scenario.logged.stages.size() == replay.stages.size());
  for (std::size_t i = 0; i < replay.stages.size(); ++i) {
    CHECK(scenario.logged.stages[i].tasks.size() == replay.stages[i].tasks.size());
    CHECK(replay.stages[i].first_launch >= replay.stages[i].submitted);
    CHECK(replay.stages[i].end <= replay.elapsed);
  }
}

TEST_CASE("a slow link is found from the tasks' waits, and a fast one is left at its default") {
  const Rate link = replay_named("../../recordings/cluster/logs/a-slow-network-merge").scenario.load().cluster.network;
  CHECK(link.value == doctest::Approx(200e6 / 8).epsilon(0.2));
  CHECK_FALSE(replay_named("small-merge").scenario.json()["cluster"].contains("network"));
}

TEST_CASE("a text file that was not split is compressed") {
  CHECK(replay_named("../../recordings/logs/gzip-one-file").scenario.load().tables.at(0).format == "csv.gz");
  CHECK(replay_named("../../recordings/logs/csv-all-columns").scenario.load().tables.at(0).format == "csv");
}

TEST_CASE("the sampling before a global sort is a stage of its own, and does not count in the table's rows") {
  const scenario::Scenario scenario = replay_named("../../recordings/logs/order-by-all").scenario.load();
  CHECK(scenario.logged.stages.at(1).name == "sample of join 1");
  CHECK(scenario.find("events")->rows == 3'000'000);
}

TEST_CASE("a failed query is rebuilt from what it got to, and says so") {
  const Replay replay = replay_named("driver-1g-dim1");
  CHECK(replay.failed);
  CHECK(replay.scenario.load().find("dim1")->rows == 2'620'000);
  CHECK(replay.notes.at(0).find("lower bounds") != std::string::npos);
  CHECK(replay.notes.at(1).find("never came to read probe") != std::string::npos);
}

TEST_CASE("a gzipped file beside another scan is not split") {
  const Application application = read_log(recorded("tuesday.zstd"));
  const auto query =
      std::ranges::find(application.queries, "gzip", [](const auto& entry) { return entry.second.description; });
  const scenario::Scenario scenario = replay_of(application, query->second).scenario.load();
  CHECK(scenario.find("refunds")->format == "csv.gz");
}

TEST_CASE("dynamic allocation keeps its least executors, though none was up at the start") {
  const auto scenario = replays_of(read_log(recorded("tuesday.zstd"))).at(0).scenario.load();
  CHECK(scenario.conf.get(spark::kMinExecutors) == 1);
  CHECK(scenario.cluster.arrivals.size() == 2);
}

TEST_CASE("a log with nothing to go on names what is missing") {
  const Application unread = log_of(
      R"({"Event":"SparkListenerSQLExecutionStart","executionId":3,"sparkPlanInfo":{"nodeName":"Scan","simpleString":"Scan[a#1]"}})");
  CHECK_THROWS_WITH_AS(chosen_query(unread, std::nullopt), doctest::Contains("has a join"), InputError);
  CHECK_THROWS_WITH_AS(chosen_query(unread, 4), doctest::Contains("no query 4"), InputError);
  CHECK_THROWS_WITH_AS(replays_of(unread), doctest::Contains("ran a task"), InputError);
}

}  // namespace
}  // namespace joinsim::eventlog
