#include "prepare/prepare.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "measure/measure_tables.h"
#include "plan/evaluate.h"
#include "plan/print.h"
#include "planner/optimize.h"
#include "planner/staged_plan.h"
#include "prepare/catalog.h"
#include "prepare/hint_text.h"
#include "prepare/measured_filters.h"
#include "prepare/printed_plan.h"
#include "prepare/rewrite.h"
#include "prepare/script.h"
#include "prepare/stated_filters.h"
#include "scenario/complete.h"

namespace joinsim::prepare {
namespace {

void add_columns_read(const NodePtr& plan, IdSet& read) {
  read.merge(ids_of(plan->output));
  for_each_node(plan, [&](const NodePtr& node) {
    for (const ExprPtr& expr : expressions_of(*node)) {
      add_references(expr, read);
      for_each_part(expr, [&](const Expr& part) {
        if (const NodePtr subquery = subquery_of(part)) add_columns_read(subquery, read);
      });
    }
    for (const NodePtr& child : node->children) {
      if (node->is<Union, Write>()) read.merge(ids_of(child->output));
    }
  });
}

scenario::QueryUsage usage_of(const sql::Analysis& analysis) {
  const auto named = [](const sql::TableColumn& column) {
    scenario::ColumnName name{column.table, column.column};
    for (const std::string& part : column.parts) name.column += "." + part;
    return name;
  };
  scenario::QueryUsage usage;
  for (const auto& [column, type] : analysis.undescribed) usage.undescribed.emplace_back(named(column), type);
  for (const auto& [left, right] : analysis.equated) usage.join_keys.emplace_back(named(left), named(right));
  for (const auto& [column, value] : analysis.compared_with) usage.compared_with.emplace_back(named(column), value);
  for (const auto& keys : analysis.deduplicated_by)
    std::ranges::transform(keys, std::back_inserter(usage.deduplicated_by.emplace_back()), named);
  IdSet read;
  add_columns_read(analysis.plan, read);
  for (const NodePtr& plan : analysis.earlier_plans) add_columns_read(plan, read);
  for (const sql::ChangeSite& site : analysis.changes) {
    scenario::ChangedTable& changed =
        usage.changed.emplace_back(scenario::ChangedTable{site.table, {}, site.copied_from, site.is_source_grouped});
    for (const auto& [key, own] : site.keys) changed.keys.emplace_back(named(key), own);
  }
  for (const auto& [id, origin] : analysis.origins) {
    if (read.contains(id)) usage.read.push_back({origin.table, origin.column});
  }
  usage.has_statements = analysis.syntax && (analysis.syntax->cache || !analysis.syntax->earlier.empty());
  usage.fully_named = analysis.fully_named;
  usage.matched_whole = analysis.matched_whole;
  usage.reads_clock = !analysis.clock_readings.empty();
  std::ranges::transform(analysis.compared_with_clock, std::back_inserter(usage.compared_with_clock), named);
  return usage;
}

std::optional<planner::ForcedStrategy> forced_strategy(const scenario::Scenario& scenario,
                                                       const sql::Analysis& analysis) {
  const auto strategy = parse_strategy(scenario.strategy);
  if (!strategy) return std::nullopt;
  check_join_number(analysis, scenario.strategy_join);
  planner::ForcedStrategy forced{*strategy, scenario.strategy_join};
  for (const auto& [number, site] : analysis.joins) {
    if (site.select == nullptr) forced.exempt.insert(number);
  }
  return forced;
}

/// The query runs in the last second of `today`.
sql::Semantics semantics_of(const scenario::Scenario& scenario) {
  const std::int64_t midnight = (scenario.today.value_or(0) + 1) * kMicrosPerDay;
  return {scenario.conf.get(spark::kAnsiEnabled),
          {scenario.zone, scenario.zone.to_instant(midnight - kMicrosPerSecond)}};
}

Prepared measure_and_prepare(scenario::Scenario scenario, const scenario::QueryUsage& usage) {
  measure::measure_tables(scenario, usage);
  scenario::complete(scenario, usage);
  return prepare_query(std::move(scenario));
}

}  // namespace

sql::Analysis analyze(const std::string& query, const scenario::Scenario& scenario) {
  return sql::analyze(query, catalog_of(scenario), semantics_of(scenario));
}

scenario::QueryUsage usage_in(scenario::Scenario& scenario) {
  if (scenario.is_plan) return usage_of(outline_plan(scenario));
  take_first_settings(scenario);
  return usage_of(sql::analyze(scenario.query, outline_catalog_of(scenario), semantics_of(scenario)));
}

void check_join_number(const sql::Analysis& analysis, int number) {
  if (number == 0 || analysis.joins.contains(number)) return;
  throw InputError("--join", fmt::format("there is no join {}", number),
                   fmt::format("The query has {}", analysis.joins.size()));
}

Prepared prepare(scenario::Scenario scenario) {
  measure::TableCache tables;
  return prepare(std::move(scenario), tables);
}

Prepared prepare(scenario::Scenario scenario, measure::TableCache& tables) {
  tables.open(scenario);
  const scenario::QueryUsage usage = usage_in(scenario);
  return measure_and_prepare(std::move(scenario), usage);
}

Prepared prepare_whole_tables(scenario::Scenario scenario, measure::TableCache& tables) {
  tables.open(scenario);
  scenario::QueryUsage usage = usage_in(scenario);
  usage.reads_all = true;
  return measure_and_prepare(std::move(scenario), usage);
}

Prepared prepare_query(scenario::Scenario scenario) {
  if (scenario.is_plan) return prepare_plan(std::move(scenario));
  std::erase_if(scenario.tables, [](const scenario::Table& table) { return table.is_made; });
  std::string written = std::exchange(scenario.query, rewritten_query(scenario));
  sql::Analysis analysis = analyze(scenario.query, scenario);
  restate_filters(scenario, analysis.plan, semantics_of(scenario));
  for (const NodePtr& plan : analysis.earlier_plans) restate_filters(scenario, plan, semantics_of(scenario));
  const auto forced = forced_strategy(scenario, analysis);
  const Optimizer optimize = [&](const NodePtr& plan, const Conf& conf) {
    auto optimized = planner::optimize(plan, analysis.next_id, conf, forced);
    measure_filters(scenario, optimized.plan);
    return optimized;
  };
  auto optimized = optimize(analysis.plan, scenario.conf);
  std::vector<ScriptStep> steps = prepare_steps(scenario, analysis, optimize);
  if (forced) scenario.query = with_strategy_hints(scenario.query, analysis, forced->strategy, forced->join);
  return {.scenario = std::move(scenario),
          .optimized = std::move(optimized.plan),
          .optimizer_notes = std::move(optimized.notes),
          .written_query = std::move(written),
          .analysis = std::move(analysis),
          .steps = std::move(steps)};
}

std::string with_clock_stopped(const scenario::Scenario& scenario) {
  std::vector<TextEdit> edits;
  for (const auto& [begin, reading] : analyze(scenario.query, scenario).clock_readings)
    edits.push_back({reading.span, to_sql(literal(*constant_value(reading.call, true), reading.call->type))});
  return edited(scenario.query, {0, scenario.query.size()}, std::move(edits));
}

NodePtr initial_plan(const Prepared& prepared) {
  return planner::StagedPlan(prepared.optimized, prepared.scenario.conf).initial_plan();
}

NodePtr executable_plan(const Prepared& prepared) {
  for (const sql::Warning& warning : prepared.analysis.warnings) {
    if (const auto* stale = std::get_if<sql::warning::ReadsAfterWrite>(&warning)) {
      throw InputError("query",
                       fmt::format("exec changes no table, and the script reads {} after a write to it", stale->table),
                       "Run the statements one at a time");
    }
  }
  Conf conf = prepared.scenario.conf;
  conf.set(spark::kRemoveRedundantSorts, "false");
  return planner::StagedPlan(prepared.optimized, conf).initial_plan();
}

}  // namespace joinsim::prepare
