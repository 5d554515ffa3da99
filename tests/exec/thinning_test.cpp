#include <doctest/doctest.h>

#include "random_query.h"

namespace joinsim::exec {

TEST_CASE("dropping rows early changes no result, nor any count that is not marked") {
  int thinned = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const prepare::Prepared prepared = prepare::prepare(RandomQuery(seed).scenario(seed % 20 == 0 ? 900 : 2).load());
    const NodePtr plan = prepare::initial_plan(prepared);
    CAPTURE(prepared.scenario.query);
    const Result thin = execute(prepared.scenario, plan, {.least_thinned_rows = 0});
    const Result whole = execute(prepared.scenario, plan, {.least_thinned_rows = kNeverThinned});
    REQUIRE(checksum(thin.table) == checksum(whole.table));
    for (std::size_t i = 0; i < whole.joins.size(); ++i) {
      const JoinRun &own = thin.joins[i], &full = whole.joins[i];
      CHECK((own.is_output_thinned || own.output_rows == full.output_rows));
      CHECK((own.is_input_thinned || own.left_rows + own.right_rows == full.left_rows + full.right_rows));
      thinned += own.output_rows < full.output_rows ? 1 : 0;
    }
  }
  CHECK(thinned > 5);
}

TEST_CASE("keys thin nothing beneath a limit, nor beneath a total or a rank that they would change") {
  for (const std::string source :
       {"SELECT k, v FROM a ORDER BY v, k LIMIT 50", "SELECT max(k) AS k, v FROM a GROUP BY v",
        "SELECT k, rank() OVER (PARTITION BY v ORDER BY k) AS v FROM a",
        "SELECT k, sum(v) OVER (PARTITION BY k) AS v FROM a", "SELECT k, rand() AS v FROM a",
        "SELECT k + 1 AS k, v FROM a", "SELECT explode(array(k, v)) AS k, v FROM a"}) {
    const TestJson tables{{"a", {{"rows", 2000}, {"columns", {{"k", {{"distinct", 200}}}, {"v", {{"distinct", 20}}}}}}},
                          {"b", {{"rows", 30}, {"columns", {{"k", {{"distinct", 200}}}}}}}};
    const std::string query = fmt::format("SELECT * FROM ({}) t JOIN b ON t.k = b.k", source);
    const auto prepared = prepare::prepare(scenario::Document(TestJson{{"tables", tables}, {"query", query}}).load());
    const NodePtr plan = prepare::initial_plan(prepared);
    CHECK_MESSAGE(
        sorted_rows(prepared.scenario, plan, {.least_thinned_rows = 0}) == sorted_rows(prepared.scenario, plan), query);
  }
}

}  // namespace joinsim::exec
