#include <doctest/doctest.h>

#include <cmath>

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

TEST_CASE("plans and row counts are those of real Spark") {
  for (const char* file : {"cluster/plans.jsonl", "plans.jsonl"}) {
    double cases = 0, initial = 0, after = 0, counted = 0, close = 0;
    for (const auto& recorded : recordings(file)) {
      const Prediction run = predicted(scenario::Document(recorded["scenario"]));
      const TestJson& spark = recorded["spark"];
      ++cases;
      initial += has_shape(run.initial_plan, spark["plan"]["initial"]) ? 1 : 0;
      after += has_shape(run.final_plan, spark["plan"]["final"]) ? 1 : 0;
      if (!spark.contains("output_rows")) continue;
      const double rows = spark["output_rows"];
      ++counted;
      close += std::abs(run.output_rows - rows) <= 0.1 * rows + 3 * std::sqrt(rows) + 1 ? 1 : 0;
    }
    REQUIRE(cases > 100);
    CHECK(initial / cases >= 0.99);
    CHECK(after / cases >= 0.97);
    CHECK(close / counted >= 0.95);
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
