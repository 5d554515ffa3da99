#include <doctest/doctest.h>

#include "planner/estimate.h"
#include "planner/physical.h"
#include "random_query.h"

namespace joinsim::planner {

namespace {

/// Each has the columns k, g and v, as do its one or two inputs. None leaves to chance which rows it gives.
std::string nested_query(Chooser& pick, int depth) {
  if (depth == 0) return pick({"a", "b", "c"});
  const std::string first = nested_query(pick, depth - 1), second = nested_query(pick, depth / 2);
  return fmt::format(
      fmt::runtime(
          pick({"(SELECT * FROM {0} WHERE v > 20.5)", "(SELECT * FROM {0} WHERE g = 2 AND v > g)",
                "(SELECT k, 2 AS g, v + 1 AS v FROM {0})", "(SELECT DISTINCT k, g, v DIV 30 AS v FROM {0})",
                "(SELECT k, 1 AS g, count(*) AS v FROM {0} GROUP BY 1, 2 HAVING max(v) > 10)",
                "(SELECT max(k) AS k, min(g) AS g, max(v) AS v FROM {0})",
                "(SELECT count(DISTINCT k) AS k, g, count(DISTINCT k, v) + sum(v) AS v FROM {0} GROUP BY g)",
                "(SELECT k, g, sum(v) OVER (PARTITION BY g) AS v FROM {0})",
                "(SELECT k, rank() OVER (PARTITION BY g, k ORDER BY v) AS g, v FROM {0})",
                "(SELECT * FROM {0} ORDER BY v, k, g LIMIT 12)", "(SELECT * FROM {0} ORDER BY g DESC)",
                "(SELECT * FROM {0} UNION ALL SELECT * FROM {1})", "(SELECT * FROM {0} UNION SELECT * FROM {1})",
                "(SELECT x.k, y.g, x.v FROM {0} x LEFT JOIN {1} y ON x.k = y.k)",
                "(SELECT x.k, y.g, y.v FROM {0} x JOIN {1} y ON x.k = y.k OR (x.k IS NULL AND y.k IS NULL))",
                "(SELECT * FROM {0} x LEFT SEMI JOIN {1} y ON x.g = y.g)"})),
      first, second);
}

void check_same_rows(scenario::Scenario scenario) {
  const prepare::Prepared prepared = prepare::prepare(std::move(scenario));
  const bool agrees = sorted_rows(prepared.scenario, prepare::initial_plan(prepared)) ==
                      sorted_rows(prepared.scenario, plan_physical(prepared.analysis.plan, prepared.scenario.conf));
  CHECK_MESSAGE(agrees, prepared.scenario.query);
}

}  // namespace

TEST_CASE("optimising a query of joins never changes its rows") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) check_same_rows(RandomQuery(seed).scenario(1).load());
}

TEST_CASE("optimising nested unions, groups, windows and limits never changes their rows") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    scenario::Scenario scenario = RandomQuery(seed).scenario(1).load();
    Chooser pick{seed};
    const std::string columns = pick({"*", "k", "g, v"});
    scenario.query = fmt::format("SELECT {} FROM {}", columns, nested_query(pick, 3));
    check_same_rows(std::move(scenario));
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
