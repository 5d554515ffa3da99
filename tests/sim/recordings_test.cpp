#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "plan/print.h"
#include "plan/shape.h"
#include "scenarios.h"

namespace joinsim::sim {
namespace {

bool has_shape(const NodePtr& plan, const TestJson& recorded) {
  const Shape shape = shape_of(plan);
  const auto same_join = [](const JoinShape& join, const TestJson& other) {
    return other["operator"] == to_string(join.algorithm) && other["type"] == to_string(join.type) &&
           other["skew"] == join.skew && other["build"] == (join.build ? TestJson(to_string(*join.build)) : TestJson());
  };
  return recorded["exchanges"] == shape.exchanges && recorded["broadcasts"] == shape.broadcasts &&
         recorded["sorts"] == shape.sorts &&
         std::equal(shape.joins.begin(), shape.joins.end(), recorded["joins"].begin(), recorded["joins"].end(),
                    same_join);
}

}  // namespace

// A new miss fails, and so does a listed one that has been mended: take it off the list.
TEST_CASE("plans and row counts are those of real Spark, but for the known misses") {
  std::map<std::string, std::set<std::string>> misses;
  for (const char* file : {"cluster/plans.jsonl", "plans.jsonl"}) {
    const auto cases = recordings(file);
    REQUIRE(cases.size() > 100);
    for (const auto& recorded : cases) {
      const Prediction run = predicted(scenario::Document(recorded["scenario"]));
      const TestJson& spark = recorded["spark"];
      const std::string name = recorded["scenario"]["name"];
      if (!has_shape(run.initial_plan, spark["plan"]["initial"])) misses["initial plan"].insert(name);
      if (!has_shape(run.final_plan, spark["plan"]["final"])) misses["final plan"].insert(name);
      if (!spark.contains("output_rows")) continue;
      const double rows = spark["output_rows"];
      if (std::abs(run.output_rows - rows) > 0.1 * rows + 3 * std::sqrt(rows) + 1) misses["rows"].insert(name);
    }
  }
  const TestJson known = TestJson::parse(std::ifstream(JOINSIM_ROOT "/tests/sim/known_misses.json"));
  for (const std::string figure : {"initial plan", "final plan", "rows"}) {
    const auto listed = known.at(figure).get<std::set<std::string>>();
    for (const auto& name : misses[figure]) CHECK_MESSAGE(listed.contains(name), name, " misses the ", figure);
    for (const auto& name : listed) CHECK_MESSAGE(misses[figure].contains(name), name, " now has the right ", figure);
  }
}

TEST_CASE("tasks, bytes and times are those of real Spark") {
  const auto cases = recordings("cluster/runtimes.jsonl");
  double error = 0;
  for (const auto& recorded : cases) {
    const Prediction run = predicted(scenario::Document(recorded["scenario"]));
    const TestJson& spark = recorded["spark"];
    CAPTURE(recorded["scenario"]["name"].dump());
    CHECK(run.tasks == doctest::Approx(spark["tasks"].get<double>()).epsilon(0.1));
    CHECK(run.shuffle_bytes.value == doctest::Approx(spark["shuffle_bytes"].get<double>()).epsilon(0.02).scale(1e6));
    CHECK(run.spill_bytes.value == doctest::Approx(spark["spill_bytes"].get<double>()).epsilon(0.15));
    error += std::abs(run.seconds.value / spark["seconds"].get<double>() - 1);
  }
  CHECK(error / static_cast<double>(cases.size()) < 0.07);
}

TEST_CASE("tasks and bytes grow with the data as they did on real Spark") {
  for (const auto& recorded : recordings("scale.jsonl")) {
    const Prediction run = predicted(scenario::Document(recorded["scenario"]));
    CHECK(run.tasks == recorded["spark"]["tasks"].get<double>());
    CHECK(run.shuffle_bytes.value == doctest::Approx(recorded["spark"]["shuffle_bytes"].get<double>()).epsilon(0.01));
  }
}

TEST_CASE("queries fail as they did on real Spark") {
  for (const auto& recorded : recordings("cluster/failures.jsonl")) {
    const Prediction run = predicted(scenario::Document(recorded["scenario"]));
    CHECK_MESSAGE(to_string(run.outcome) == recorded["spark"]["outcome"].get<std::string>(),
                  recorded["scenario"]["name"].dump());
    if (run.failure && run.outcome != Outcome::BroadcastTimeout) CHECK(run.failure->needed > run.failure->available);
  }
}

}  // namespace joinsim::sim
