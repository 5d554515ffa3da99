#include <doctest/doctest.h>

#include "advise/checklist.h"
#include "advise/sweep_axis.h"
#include "core/error.h"
#include "core/resources.h"
#include "core/text.h"
#include "report/phrases.h"
#include "report/words.h"
#include "scenarios.h"

namespace joinsim::advise {
namespace {

constexpr const char* kShuffledJoin = "SELECT * FROM orders JOIN customers USING (customer_id)";

std::optional<Finding> finding_of(const std::string& kind, const scenario::Document& document) {
  const auto findings = run(document, {}).findings;
  const auto found =
      std::ranges::find(findings, kind, [](const Finding& finding) { return report::words(finding).kind; });
  return found == findings.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

TEST_CASE("a healthy job has no findings") {
  CHECK(run(shop("SELECT * FROM orders JOIN products USING (product_id)"), {}).findings.empty());
}

TEST_CASE("each item of the checklist is found, with a fix that helps where there is one") {
  struct Case {
    const char* kind;
    scenario::Document document;
    bool has_gain;
  };
  const Edit no_aqe{"spark.sql.adaptive.enabled", "false"}, no_broadcast{"spark.sql.autoBroadcastJoinThreshold", "-1"};
  const char* product_join = "SELECT * FROM orders JOIN products USING (product_id)";
  for (const Case& test : std::vector<Case>{
           {"broadcast", shop(product_join, {no_broadcast}), true},
           {"headroom", shop(kShuffledJoin, {{"strategy", "broadcast"}, {"spark.driver.maxResultSize", "180m"}}),
            false},
           {"limit",
            shop(kShuffledJoin,
                 {{"strategy", "broadcast"}, {"spark.driver.maxResultSize", "10m"}, {"spark.driver.memory", "1g"}}),
            true},
           {"estimate", shop(product_join, {{"tables.products.stats.size", "5GB"}}), true},
           {"hint", shop("SELECT /*+ BROADCAST(p) */ * FROM orders FULL JOIN products p USING (product_id)"), false},
           {"skew", shop(kShuffledJoin, {no_aqe, {"tables.orders.columns.customer_id.values", R"({"7": 0.5})"}}), true},
           {"nulls",
            shop("SELECT * FROM orders FULL JOIN customers USING (customer_id)",
                 {{"tables.orders.columns.customer_id.nulls", "0.5"}}),
            true},
           {"spill",
            shop(kShuffledJoin,
                 {{"tables.orders.scale", "10"}, {"spark.sql.shuffle.partitions", "40"}, {"cluster.disk", "100MB/s"}}),
            true},
           {"small partitions", shop(kShuffledJoin, {no_aqe, {"spark.sql.shuffle.partitions", "20000"}}), true},
           {"multiplies",
            shop(product_join, {{"tables.products.columns.product_id", R"({"unique": null, "repeat": 3})"},
                                {"tables.products.rows", "6000"}}),
            false},
           {"key cast", shop("SELECT * FROM orders JOIN products ON order_id = price"), false},
           {"no equality", shop("SELECT * FROM orders JOIN products ON amount BETWEEN price AND price + 1"), true},
           {"filter",
            shop("SELECT * FROM orders o LEFT JOIN customers c USING (customer_id) WHERE coalesce(segment, 1) = 1"),
            false},
           {"join order",
            shop("SELECT * FROM orders o JOIN customers c ON o.customer_id = c.customer_id JOIN products p ON "
                 "o.product_id = p.product_id WHERE price < 50"),
            true},
           {"bucketing", shop(kShuffledJoin, {{"tables.orders.scale", "5"}}), true}}) {
    CAPTURE(std::string(test.kind));
    const auto finding = finding_of(test.kind, test.document);
    CHECK((finding && finding->fix.seconds_after.has_value() == test.has_gain));
  }
}

TEST_CASE("a skewed join's first fix lifts what kept AQE from splitting it") {
  struct Case {
    SplitBarrier barrier;
    const char* query;
    std::vector<Edit> edits;
  };
  const char* grouped = "SELECT customer_id, max(note) FROM orders JOIN customers USING (customer_id) GROUP BY 1";
  for (const Case& test :
       std::vector<Case>{{SplitBarrier::HandlingOff, kShuffledJoin, {{"spark.sql.adaptive.skewJoin.enabled", "false"}}},
                         {SplitBarrier::NeedsShuffle, grouped, {}},
                         {SplitBarrier::SizesAveraged, kShuffledJoin, {{"spark.sql.shuffle.partitions", "2001"}}},
                         {SplitBarrier::UnderThreshold,
                          kShuffledJoin,
                          {{"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "50g"}}}}) {
    CAPTURE(test.barrier);
    const auto document =
        shop(test.query, test.edits).with("tables.orders.columns.customer_id.values", R"({"7": 0.3})");
    const Trial trial = Evaluator(Context()).simulate(document);
    const auto suspicions = find_suspicions(document, trial);
    const auto skew = std::ranges::find_if(suspicions, [](const Suspicion& suspicion) {
      return std::holds_alternative<symptom::Skew>(suspicion.finding.symptom);
    });
    REQUIRE(skew != suspicions.end());
    CHECK(std::get<moves::LetAqeSplit>(skew->fixes.at(0)).lifts == test.barrier);
  }
}

TEST_CASE("an assumed width of rows widens the range") {
  const Answer described = predict(shop(kShuffledJoin), {}),
               vague = predict(shop(kShuffledJoin, {{"tables.orders.columns", "null"},
                                                    {"tables.orders.rows", "null"},
                                                    {"tables.orders.size", "8GB"}}),
                               {});
  CHECK(described.low < described.prediction.seconds);
  CHECK(vague.high / vague.low > described.high / described.low);
}

TEST_CASE("a sweep finds where the plan, the outcome and the winner flip") {
  const auto flip_of = [](const Sweep& result, const std::string& what) {
    const auto found =
        std::ranges::find(result.flips, what, [](const Flip& flip) { return report::flip_state(flip.before).what; });
    REQUIRE(found != result.flips.end());
    return *found;
  };
  const auto products =
      shop("SELECT * FROM orders JOIN products USING (product_id)", {{"spark.sql.adaptive.enabled", "false"}});
  const Flip plan = flip_of(sweep(products, {"tables.products.stats.size=1MB..1GB:4"}, {}), "plan");
  CHECK(parse_size(plan.last_before) == MiB * 10);
  CHECK(*parse_size(plan.first_after) < MiB * 10.02);
  CHECK(std::get<Flip::Plan>(plan.after).joins == "SortMergeJoin");

  const Sweep grid = sweep(shop(kShuffledJoin), {"tables.customers.rows=10K..100M:5", "strategy=broadcast,merge"}, {});
  CHECK(grid.points.size() == 10);
  CHECK(std::get<Flip::Fastest>(flip_of(grid, "fastest").before).value == "broadcast");
  const Flip outcome = flip_of(grid, "outcome");
  const auto outcome_at = [](const std::string& rows) {
    return predicted(shop(kShuffledJoin, {{"tables.customers.rows", rows}, {"strategy", "broadcast"}})).outcome;
  };
  CHECK(outcome_at(outcome.last_before) == sim::Outcome::Ok);
  CHECK(outcome_at(outcome.first_after) != sim::Outcome::Ok);

  for (const char* bad :
       {"strategy", "cluster.network=0..1Gbit", "tables.orders.rows=1..9:99999", "spark.executor.cores=1,,2"}) {
    CHECK_THROWS_AS(sweep(products, {bad}, {}), InputError);
  }
}

TEST_CASE("a sweep writes each key's values in that key's unit") {
  const auto document = shop(kShuffledJoin);
  for (const auto& [option, values] : std::vector<std::pair<std::string, std::string>>{
           {"tables.orders.rows=1M..100M:3", "1000000 10000000 100000000"},
           {"tables.orders.size=1M..100M:3", "1m 10m 100m"},
           {"tables.orders.read_time=10s..1000s:3", "10s 100s 1000s"},
           {"tables.orders.scale=1..2:3", "1 1.41 2"},
           {"tables.orders.columns.amount.nulls=1%..25%:3", "1% 5% 25%"},
           {"tables.orders.columns.product_id.min=1..100:3", "1 10 100"},
           {"cluster.network=1Gbit..4Gbit:3", "1000Mbit 2000Mbit 4000Mbit"},
           {"spark.driver.memory=1024..4g:3", "1g 2g 4g"},
           {"spark.sql.adaptive.skewJoin.skewedPartitionFactor=1..2:3", "1 1.41 2"},
           {"spark.speculation.interval=1m..4m:3", "60s 120s 240s"},
           {"spark.sql.shuffle.partitions=100..200:3", "100 141 200"}}) {
    CHECK(joined(parse_axis(option, document).points.values, " ") == values);
  }
}

TEST_CASE("answers do not depend on the number of threads") {
  const auto document = shop(kShuffledJoin, {{"cluster.stragglers", R"({"tasks": 0.05, "slowdown": 5})"}});
  const auto tuned_on = [&](int threads) {
    const UseResources resources(threads);
    return tune(document, {}, {});
  };
  const Tuning one = tuned_on(1), many = tuned_on(4);
  CHECK(one.scenario.json() == many.scenario.json());
  CHECK(one.simulations == many.simulations);
  CHECK(predict(document, {.seed = 1}).prediction.seconds != predict(document, {.seed = 2}).prediction.seconds);
}

}  // namespace joinsim::advise
