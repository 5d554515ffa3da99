#include <doctest/doctest.h>

#include "advise/plan_facts.h"
#include "plan/print.h"
#include "planner/estimate.h"
#include "planner/physical.h"
#include "random_query.h"

namespace joinsim::planner {

TEST_CASE("optimising a query never changes its rows") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const prepare::Prepared prepared = prepare::prepare(RandomQuery(seed).scenario(1).load());
    const bool agrees = sorted_rows(prepared.scenario, prepare::initial_plan(prepared)) ==
                        sorted_rows(prepared.scenario, plan_physical(prepared.analyzed, prepared.scenario.conf));
    CHECK_MESSAGE(agrees, prepared.scenario.query);
  }
}

TEST_CASE("pruning columns shrinks an estimate, and a filter does not") {
  const auto estimate = [](const std::string& query) {
    const auto prepared = prepare::prepare(shop(query, {{"tables.customers.size", "100MB"}}).load());
    return static_cast<double>(Estimator(prepared.scenario.conf).of(prepared.optimized).size);
  };
  CHECK(estimate("SELECT * FROM customers WHERE segment = 1") == (MiB * 100).value);
  CHECK(estimate("SELECT customer_id FROM customers") == (MiB * 100).value * 16 / 40);
  CHECK(estimate("SELECT * FROM customers a, customers b") == (MiB * 100).value * (MiB * 100).value);
}

TEST_CASE("a side exactly at the threshold is broadcast, and a tie builds the right") {
  const auto join_at = [](const char* threshold) {
    const auto document =
        shop("SELECT * FROM customers a JOIN customers b USING (customer_id)",
             {{"tables.customers.stats.size", "1000"}, {"spark.sql.autoBroadcastJoinThreshold", threshold}});
    return *advise::joins_of(prepare::initial_plan(prepare::prepare(document.load()))).at(1)->as<Join>();
  };
  CHECK(join_at("1000").build == Side::Right);
  CHECK(join_at("999").algorithm == JoinAlgorithm::SortMerge);
  const auto refusal = std::get<reason::NoSideToBroadcast>(join_at("999").reasons[0].why);
  CHECK(std::get<reason::AgainstThreshold>(refusal.obstacles[0]).threshold == Bytes(999));
}

TEST_CASE("a hint that Spark cannot follow is reported with the reason") {
  const auto prepared = prepare::prepare(
      shop("SELECT /*+ BROADCAST(c) */ * FROM customers c LEFT JOIN orders o USING (customer_id)").load());
  const IgnoredHint ignored = advise::ignored_hints(prepare::initial_plan(prepared)).at(0);
  CHECK(ignored.hint == Strategy::Broadcast);
  CHECK(std::get<reason::CannotBuild>(ignored.why).side == Side::Left);
}

}  // namespace joinsim::planner
