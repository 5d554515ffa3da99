#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "measure/measure_tables.h"
#include "plan/subqueries.h"
#include "prepare/prepare.h"
#include "scenario/guess.h"

// Planning for exec, which should read no more of a table than the query needs.
namespace joinsim::prepare {
namespace {

/// Whether the query or Spark's plan for it rests on what the real columns hold.
bool plan_needs_values(scenario::Scenario& scenario, const scenario::QueryUsage& usage) {
  return !usage.changed.empty() || usage.has_statements || (usage.reads_clock && !scenario.today) ||
         !scenario.rewrites.empty() || scenario.conf.get(spark::kCboEnabled) ||
         !std::ranges::all_of(scenario::reachable_tables(scenario), &scenario::Table::has_real_rows);
}

/// Nothing if the plan needs more than the tables' extents give.
std::optional<Prepared> prepare_by_types(scenario::Scenario scenario, measure::TableCache& tables) {
  tables.open(scenario);
  const scenario::QueryUsage usage = usage_in(scenario);
  if (plan_needs_values(scenario, usage)) return std::nullopt;
  measure::measure_tables(scenario, {});  // Spark prunes by the partition columns, so those are measured.
  scenario::complete(scenario, usage);
  Prepared prepared = prepare_query(std::move(scenario));
  prepared.is_measured = false;
  return prepared;
}

/// The columns that the plan reads, and those that the query names, since their types alone may shape the plan.
std::vector<std::string> needed_columns(const Prepared& prepared, const std::string& table) {
  std::set<std::string> names;
  for_each_node_with_subqueries(initial_plan(prepared), [&](const NodePtr& node) {
    if (!node->is<Scan>() || node->as<Scan>()->table->name != table) return;
    for (const Attribute& column : node->output) names.insert(column.name);
  });
  const std::string query = lower(prepared.written_query);
  for (const scenario::Column& column : prepared.scenario.find(table)->columns) {
    if (scenario::mentions(query, column.name)) names.insert(column.name);
  }
  return {names.begin(), names.end()};
}

std::optional<Prepared> prepare_in_part(scenario::Scenario scenario, measure::TableCache& tables) {
  auto prepared = preview(scenario, tables);
  if (!prepared) return std::nullopt;
  const auto is_csv = [](const scenario::Table& table) { return table.path && table.format == "csv"; };
  if (std::ranges::none_of(prepared->scenario.tables, is_csv)) return prepared;
  for (const scenario::Table& table : prepared->scenario.tables) {
    if (is_csv(table)) scenario.find(table.name)->extent.columns = needed_columns(*prepared, table.name);
  }
  prepared = prepare_by_types(std::move(scenario), tables);
  const auto is_covered = [&](const scenario::Table& table) {
    return !table.extent.columns || std::ranges::includes(*table.extent.columns, needed_columns(*prepared, table.name));
  };
  if (prepared && !std::ranges::all_of(prepared->scenario.tables, is_covered)) return std::nullopt;
  return prepared;
}

}  // namespace

std::optional<Prepared> preview(scenario::Scenario scenario, measure::TableCache& tables) try {
  for (scenario::Table& table : scenario.tables) table.extent.reads_rows = false;
  return prepare_by_types(std::move(scenario), tables);
} catch (const InputError&) {
  return std::nullopt;
}

Prepared prepare_unmeasured(scenario::Scenario scenario, measure::TableCache& tables) {
  if (auto prepared = prepare_in_part(scenario, tables)) return std::move(*prepared);
  for (scenario::Table& table : scenario.tables) table.extent = {};
  return prepare(std::move(scenario), tables);
}

}  // namespace joinsim::prepare
