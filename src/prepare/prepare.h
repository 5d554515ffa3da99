#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/table_cache.h"
#include "plan/node.h"
#include "planner/optimizer_note.h"
#include "scenario/scenario.h"
#include "sql/analyze.h"

namespace joinsim::prepare {

/// The likely mistakes in a scenario and in its query.
struct Warnings {
  std::vector<scenario::Warning> of_scenario;
  std::vector<sql::Warning> of_query;
};

/// One of the queries that Spark runs for a script.
struct ScriptStep {
  std::string name;
  NodePtr optimized;
  std::vector<planner::OptimizerNote> optimizer_notes;
  Conf conf;
  std::vector<std::string> uncached;  // the made tables that are dropped before it
  bool gives_result = true;
};

/// A scenario made ready for the simulator, the executor or export.
struct Prepared {
  scenario::Scenario scenario;  // complete; its `query` has the rewrites and the strategy's hints written into it
  NodePtr optimized;
  std::vector<planner::OptimizerNote> optimizer_notes;
  std::string written_query;      // as the user gave it
  sql::Analysis analysis;         // of the query with its rewrites
  bool is_measured = true;        // or else its real columns have types alone
  std::vector<ScriptStep> steps;  // if the query is a script or a change, whose `optimized` is only what it means

  [[nodiscard]] Warnings warnings() const { return {scenario.warnings, analysis.warnings}; }
};

/// What the query shows about tables that have been opened. A plan also adds those that it reads and the scenario
/// lacks.
scenario::QueryUsage usage_in(scenario::Scenario& scenario);

/// Measures tables that have real rows, resolves the query's names, assumes what is missing, and optimises.
Prepared prepare(scenario::Scenario scenario, measure::TableCache& tables);

/// The same, and measures those columns of its tables too that the query does not read.
Prepared prepare_whole_tables(scenario::Scenario scenario, measure::TableCache& tables);

/// The same for a plan that is only to be executed. Real columns may then have types but no distributions, and
/// CSV files give only the columns that it needs.
Prepared prepare_unmeasured(scenario::Scenario scenario, measure::TableCache& tables);

/// The same from the first rows of CSV files, whose types may be wrong. Nothing if those are not enough for a plan.
std::optional<Prepared> preview(scenario::Scenario scenario, measure::TableCache& tables);

/// As prepare() for a scenario that is prepared only once.
Prepared prepare(scenario::Scenario scenario);

/// The last of those steps, for a scenario that is complete already: rewrites, resolves and optimises its query.
Prepared prepare_query(scenario::Scenario scenario);

/// A complete scenario's query with `today` written in place of current_date() and its kin, to run elsewhere.
std::string with_clock_stopped(const scenario::Scenario& scenario);

/// Refuses a `--join` that the query lacks. 0 stands for every join.
void check_join_number(const sql::Analysis& analysis, int number);

/// The physical plan before AQE changes anything.
NodePtr initial_plan(const Prepared& prepared);

/// The same with every sort that the query asks for, since exec's operators do not keep the orders that Spark's do.
NodePtr executable_plan(const Prepared& prepared);

}  // namespace joinsim::prepare
