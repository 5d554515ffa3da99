#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "plan/print.h"
#include "plan/shape.h"
#include "scenarios.h"

// Scripts, caches, JDBC sources, and changes to Delta and Iceberg tables, against recordings of real Spark.
namespace joinsim::sim {
namespace {

bool has_joins_and_exchanges(const NodePtr& plan, const TestJson& recorded) {
  const Shape shape = shape_of(plan);
  const auto same_join = [](const JoinShape& join, const TestJson& other) {
    return other["operator"] == to_string(join.algorithm) && other["type"] == to_string(join.type) &&
           other["build"] == (join.build ? TestJson(to_string(*join.build)) : TestJson());
  };
  return recorded["exchanges"] == shape.exchanges &&
         std::equal(shape.joins.begin(), shape.joins.end(), recorded["joins"].begin(), recorded["joins"].end(),
                    same_join);
}

/// A step with no task is no query to Spark.
bool has_steps(const Prediction& run, const TestJson& recorded) {
  std::vector<NodePtr> plans;
  for (const QuerySummary& step : run.queries) plans.push_back(step.initial_plan);
  if (!run.is_script) plans = {run.initial_plan};
  if (run.tasks == 0) plans.clear();
  return std::equal(plans.begin(), plans.end(), recorded.begin(), recorded.end(), has_joins_and_exchanges);
}

bool is_near(double predicted, double measured, double share, double slack) {
  return std::abs(predicted - measured) <= share * measured + slack;
}

}  // namespace

TEST_CASE("the steps, files and bytes of scripts are those of real Spark, but for the known misses") {
  constexpr double kFewBytes = 50'000;
  const auto cases = recordings("scripts.jsonl");
  REQUIRE(cases.size() > 40);
  std::map<std::string, std::set<std::string>> misses;
  for (const auto& recorded : cases) {
    const Prediction run = predicted(scenario::Document(recorded["scenario"]));
    const TestJson& spark = recorded["spark"];
    const auto check = [&](const std::string& figure, bool holds) {
      if (!holds) misses[figure].insert(recorded["scenario"]["name"]);
    };
    check("steps", has_steps(run, spark["steps"]));
    check("written files", is_near(run.written_files, spark["written_files"], 0, 1));
    check("written bytes", is_near(run.written_bytes.value, spark["written_bytes"], 0.15, kFewBytes));
    check("script shuffle", is_near(run.shuffle_bytes.value, spark["shuffle_bytes"], 0.15, kFewBytes));
    for (const ChangeResult& change : run.changes) {
      if (change.change->method != RowChange::Method::MarkRows)
        check("removed files", is_near(change.touched_files, spark["removed_files"], 0.15, 0));
    }
    for (const CacheResult& cache : run.caches)
      check("cached bytes", is_near(cache.size.value, spark["cached_bytes"], 0.15, 0));
  }
  const TestJson known = TestJson::parse(std::ifstream(JOINSIM_ROOT "/tests/sim/known_misses.json"));
  for (const std::string figure :
       {"steps", "written files", "written bytes", "script shuffle", "removed files", "cached bytes"}) {
    const auto listed = known.at(figure).get<std::set<std::string>>();
    for (const auto& name : misses[figure]) CHECK_MESSAGE(listed.contains(name), name, " misses the ", figure);
    for (const auto& name : listed) CHECK_MESSAGE(misses[figure].contains(name), name, " now has the right ", figure);
  }
}

TEST_CASE("the times of scripts are near those of real Spark") {
  std::vector<double> errors;
  for (const auto& recorded : recordings("scripts.jsonl")) {
    const Prediction run = predicted(scenario::Document(recorded["scenario"]));
    errors.push_back(std::abs(run.seconds.value / recorded["spark"]["seconds"].get<double>() - 1));
  }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] < 0.25);
}

TEST_CASE("no change to storage or to a script is promised much more than Spark gave") {
  std::map<std::string, double> times_the_measured;
  for (const auto& recorded : recordings("scripts.jsonl")) {
    times_the_measured[recorded["scenario"]["name"]] =
        predicted(scenario::Document(recorded["scenario"])).seconds.value / recorded["spark"]["seconds"].get<double>();
  }
  std::vector<std::pair<std::string, std::string>> pairs{{"partitions-shuffled", "partitions-joined"},
                                                         {"view-read-four-times", "cache-read-four-times"},
                                                         {"jdbc-one-connection", "jdbc-four-connections"}};
  for (const std::string format : {"delta", "iceberg"}) {
    pairs.emplace_back(format + "-merge-scattered", format + "-merge-scattered-on-read");
    pairs.emplace_back(format + "-merge-other-order", format + "-merge-key-order");
    pairs.emplace_back(format + "-update-scattered", format + "-update-clustered");
    pairs.emplace_back(format + "-merge-recent", format + "-merge-recent-bounded");
  }
  for (const auto& pair : pairs)
    CHECK_MESSAGE(times_the_measured.at(pair.first) / times_the_measured.at(pair.second) < 1.2, pair.second);
}

}  // namespace joinsim::sim
