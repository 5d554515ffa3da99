#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "advise/apply.h"

#include "scenarios.h"

namespace joinsim::advise {
namespace {

scenario::Document varied_scenario(std::uint64_t seed) {
  Chooser pick{seed};
  const std::string query =
      pick({"SELECT * FROM orders JOIN customers USING (customer_id)",
            "SELECT amount, name FROM orders LEFT JOIN customers USING (customer_id)",
            "SELECT segment, sum(amount) FROM orders JOIN customers USING (customer_id) WHERE segment < 3 GROUP BY "
            "segment"});
  return shop(query, {{"tables.orders.scale", pick({"0.05", "1", "10"})},
                      {"tables.customers.scale", pick({"1", "4", "30"})},
                      {"tables.orders.columns.customer_id",
                       pick({R"({"distinct": 5e6})", R"({"distinct": 5e6, "values": {"7": 0.3}})",
                             R"({"distinct": 5e6, "nulls": 0.4})"})},
                      {"spark.executor.instances", pick({"3", "10", "25"})},
                      {"spark.executor.memory", pick({"2g", "8g"})},
                      {"spark.sql.adaptive.enabled", pick({"true", "true", "false"})},
                      {"cluster.network", pick({"1Gbit", "10Gbit"})}});
}

Context with_model_error(double error) {
  Context context;
  context.model.error = error;
  return context;
}

bool succeeds(const scenario::Document& document) { return predicted(document).outcome == sim::Outcome::Ok; }

Seconds best_on_grid(const scenario::Document& document) {
  Seconds best(HUGE_VAL);
  for (const char* strategy : {"null", "broadcast", "merge", "shuffle_hash"}) {
    for (const char* partitions : {"16", "50", "100", "200", "400", "1000", "2000"}) {
      for (const char* advisory : {"16m", "64m", "256m"}) {
        const auto point = edited(document, {{"strategy", strategy},
                                             {"spark.sql.shuffle.partitions", partitions},
                                             {"spark.sql.adaptive.advisoryPartitionSizeInBytes", advisory}});
        const sim::Prediction run = predicted(point);
        if (run.outcome == sim::Outcome::Ok && run.seconds < best && succeeds(with_tables_scaled(point, 1.25)))
          best = run.seconds;
      }
    }
  }
  return best;
}

}  // namespace

TEST_CASE(
    "with a model that never errs, tune comes within 2% of the best safe point of a grid, and its advice is safe") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const Tuning tuning = tune(varied_scenario(seed), {}, with_model_error(0));
    CHECK(tuning.after.prediction.seconds / best_on_grid(varied_scenario(seed)) <= 1.02);
    CHECK(predicted(tuning.scenario).seconds == tuning.after.prediction.seconds);
    CHECK(succeeds(tuning.scenario));
    CHECK(succeeds(with_tables_scaled(tuning.scenario, 1.25)));
    CHECK(tune(tuning.scenario, {}, {}).after.prediction.seconds / tuning.after.prediction.seconds > 0.9);
  }
}

TEST_CASE("a query of many joins gets few simulations, and run says so") {
  std::string query = "SELECT count(*) FROM customers c0";
  for (int i = 1; i <= 60; ++i)
    query += fmt::format(" JOIN customers c{0} ON c{1}.customer_id = c{0}.customer_id", i, i - 1);
  const auto document = shop(query, {{"spark.sql.adaptive.enabled", "false"},
                                     {"spark.executor.cores", "null"},
                                     {"spark.executor.instances", "null"}});
  CHECK(run(document, {}).is_cut_short);
  const Tuning tuning = tune(document, {}, {});
  CHECK(tuning.simulations < 60);
  CHECK(tuning.after.prediction.seconds < tuning.before.prediction.seconds);
}

TEST_CASE("tune leaves a healthy job alone") {
  CHECK(tune(shop("SELECT * FROM orders JOIN products USING (product_id)"), {}, {}).changes.empty());
}

TEST_CASE("lookups become a map only where planning their joins is what takes the time") {
  const auto jobs = recordings("advice.jsonl");
  const auto lookups =
      std::ranges::find(jobs, "many-lookups", [](const TestJson& job) { return job["scenario"].value("name", ""); });
  REQUIRE(lookups != jobs.end());
  const auto advises_map = [&](const char* scale) {
    const auto job = scenario::Document((*lookups)["scenario"]).with("tables.forms.scale", scale);
    return tune(job, {}, {}).query.find("try_element_at") != std::string::npos;
  };
  CHECK(advises_map("1"));
  CHECK(!advises_map("1000"));
}

TEST_CASE("on the jobs that were timed on Spark, the median promised gain is within 20% of the measured one") {
  const auto median = [](std::vector<double> values) {
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  };
  std::vector<double> promised, measured;
  for (const TestJson& job : recordings("advice.jsonl")) {
    const auto seconds = [&](const char* side) { return predicted(scenario::Document(job[side])).seconds; };
    promised.push_back(seconds("scenario") / seconds("advised"));
    measured.push_back(median(job["spark"]["before"]) / median(job["spark"]["after"]));
  }
  REQUIRE(promised.size() >= 15);
  CHECK(std::abs(median(promised) / median(measured) - 1) < 0.2);
}

TEST_CASE("tune raises a limit only where nothing else can save the job") {
  const Tuning avoidable = tune(shop("SELECT /*+ BROADCAST(c) */ * FROM orders JOIN customers c USING (customer_id)",
                                     {{"spark.driver.memory", "600m"}}),
                                {}, {});
  CHECK(avoidable.before.prediction.outcome == sim::Outcome::DriverOom);
  CHECK(avoidable.after.prediction.outcome == sim::Outcome::Ok);
  CHECK(avoidable.scenario.json()["conf"]["spark.driver.memory"] == "600m");

  const Tuning forced = tune(shop("SELECT * FROM products WHERE product_id NOT IN (SELECT customer_id FROM customers)",
                                  {{"spark.driver.memory", "500m"}}),
                             {}, {});
  REQUIRE(forced.changes.size() == 1);
  const Effect effect = effect_of(forced.changes[0].move);
  CHECK(effect.settings.at(0).first == "spark.driver.memory");
  CHECK(effect.reach == Effect::Reach::Restart);
  CHECK(forced.safe);
}

TEST_CASE("tune finds the disk that a job needs, however far short it starts") {
  const Tuning tuning =
      tune(shop("SELECT * FROM orders ORDER BY customer_id", {{"cluster.disk_space", "10MB"}}), {}, {});
  CHECK(tuning.before.prediction.outcome == sim::Outcome::DiskFull);
  CHECK(tuning.safe);
  CHECK(tuning.scenario.load().cluster.disk_space < GiB * 100);
}

TEST_CASE("tuning for cost gives up idle executors") {
  const auto document =
      shop("SELECT * FROM orders JOIN products USING (product_id)", {{"spark.executor.instances", "200"}});
  const Tuning tuning = tune(document, {.cost = true, .resize = true}, {});
  CHECK(tuning.after.prediction.core_time < tuning.before.prediction.core_time * 0.5);
}

}  // namespace joinsim::advise
