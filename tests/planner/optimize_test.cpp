#include <doctest/doctest.h>

#include "planner/estimate.h"
#include "planner/physical.h"
#include "random_query.h"

namespace joinsim::planner {

TEST_CASE("optimising a query never changes its rows") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const prepare::Prepared prepared = prepare::prepare(RandomQuery(seed).scenario(1).load());
    const bool agrees = sorted_rows(prepared.scenario, prepare::initial_plan(prepared)) ==
                        sorted_rows(prepared.scenario, plan_physical(prepared.analysis.plan, prepared.scenario.conf));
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

}  // namespace joinsim::planner
