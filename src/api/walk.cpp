#include <fmt/format.h>

#include <algorithm>

#include "advise/plan_facts.h"
#include "api/inputs.h"
#include "prepare/prepare.h"
#include "scenario/scale.h"

namespace joinsim::api {
namespace {

/// The largest described table gets 12 rows for each `unit`, and the others 4. Match rates and skew stay as they are.
scenario::Scenario shrunk(scenario::Scenario scenario, const scenario::Scenario& complete, double unit) {
  double most = 0;
  for (const scenario::Table& table : complete.tables) most = std::max(most, table.rows);
  for (scenario::Table& table : scenario.tables) {
    const double rows = complete.find(table.name)->rows, wanted = (rows == most ? 12 : 4) * unit;
    if (table.has_real_rows() || rows <= wanted) continue;
    table.rows = rows;
    table.rows_given = true;
    table.size_given = false;
    scenario::scale_table(table, wanted / rows);
  }
  return scenario;
}

/// Filters may leave a few rows with nothing to match, so it tries with more until some do.
exec::Specimen specimen_in(scenario::Scenario loaded, int join, std::uint64_t seed, measure::TableCache& tables) {
  constexpr std::size_t kEnoughMatches = 3;
  loaded.strategy.clear();
  scenario::drop_stated_sizes(loaded);
  const prepare::Prepared whole = prepare::prepare(loaded, tables);
  prepare::check_join_number(whole.analysis, join);
  exec::Specimen specimen;
  for (const double unit : {1, 10, 100, 2000}) {
    const prepare::Prepared prepared = prepare::prepare(shrunk(loaded, whole.scenario, unit), tables);
    const auto joins = advise::joins_of(prepare::executable_plan(prepared));
    const auto chosen = join == 0 ? joins.begin() : joins.find(join);
    if (chosen == joins.end()) {
      throw InputError("", join == 0 ? "the plan has no join to step through"
                                     : fmt::format("Spark's optimiser removes join {}", join));
    }
    specimen = exec::specimen_of(prepared.scenario, chosen->second, seed);
    if (specimen.matches.size() >= kEnoughMatches ||
        std::ranges::all_of(loaded.tables, &scenario::Table::has_real_rows))
      break;
  }
  return specimen;
}

}  // namespace

report::Walks Session::walk(const ExecRequest& request) {
  Workspace workspace(*this);
  const Input input =
      read_input(request.source, with_join_alone(request.overrides), workspace.context_for({}), workspace);
  refuse_plan(input, "exec");
  report::Walks walks{within(input.place, [&] {
    return specimen_in(input.document.load(), request.overrides.join, request.seed, workspace.tables());
  })};
  for (const Strategy strategy : {Strategy::Broadcast, Strategy::Merge, Strategy::ShuffleHash, Strategy::NestedLoop}) {
    if (request.overrides.strategy.value_or(strategy) == strategy)
      walks.walks.push_back(exec::walk(walks.specimen, strategy));
  }
  return walks;
}

}  // namespace joinsim::api
