#include "prepare/printed_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "plan/join_keys.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "plan_text/explain_text.h"
#include "plan_text/stated.h"
#include "planner/estimate.h"
#include "planner/join_selection.h"
#include "prepare/catalog.h"
#include "prepare/measured_filters.h"
#include "scenario/columns.h"
#include "scenario/limits.h"

namespace joinsim::prepare {
namespace {

constexpr std::array kSides{Side::Left, Side::Right};

std::string side_label(int join, Side side) {
  return fmt::format("join {} {}", join, side == Side::Left ? "left" : "right");
}

plan_text::StatedSize stated_size(const plan_text::Stated& stated, const plan_text::PrintedTable& printed) {
  return stated.size_of(printed.name, printed.columns.empty() ? -1 : printed.columns[0].id);
}

bool has_size(const scenario::Table& table) { return table.rows_given || table.size_given || table.is_measured(); }

plan_text::Reading read(const scenario::Scenario& scenario, const Catalog& catalog) {
  const plan_text::Stated stated(scenario.query);
  // Spark prunes a catalog table's partitions before it prints its size.
  const auto is_size_pruned = [&](const plan_text::PrintedTable& printed) {
    const auto size = printed.address.table.empty() ? std::nullopt : stated_size(stated, printed).size;
    const scenario::Table* table = scenario.find(printed.name);
    return size && (table == nullptr || !has_size(*table) || table->size == *size * table->scale);
  };
  return plan_text::read_plan(
      plan_text::parse_tree(plan_text::physical_tree(scenario.query)),
      {catalog, {scenario.conf.get(spark::kAnsiEnabled), {scenario.zone}}, scenario.is_logged(), is_size_pruned});
}

/// Children first, and in subqueries too. A pruning filter then follows its join's other side as it has become.
NodePtr transform_joins(const NodePtr& plan, const Rule& rule) {
  std::map<NodePtr, NodePtr> done;
  const Rule visit = [&](const NodePtr& node) {
    if (const auto known = done.find(node); known != done.end()) return known->second;
    NodePtr result = map_expressions(map_children(node, visit), [&](const ExprPtr& expr) {
      if (!has_subquery(expr) && !expr->summary.has_constant_subquery) return expr;
      return transform(expr, [&](const ExprPtr& part) {
        const NodePtr inner = subquery_of(*part);
        return inner && visit(inner) != inner ? with_subquery(*part, visit(inner)) : part;
      });
    });
    return done[node] = result->is<Join>() ? rule(result) : result;
  };
  return visit(plan);
}

/// A table that nothing sizes is a small one if the plan broadcasts it, and otherwise a large one.
void assume_size(scenario::Table& table, const plan_text::PrintedTable& printed, const plan_text::Reading& reading,
                 const plan_text::StatedSize& stated, scenario::Scenario& scenario) {
  constexpr Bytes kSmall = MiB, kLarge = GiB * 10;
  bool is_broadcast = false;
  for (const auto& [number, join] : reading.joins) {
    if (!join.build || join.algorithm == JoinAlgorithm::ShuffledHash) continue;
    const auto names = table_names(reading.rows_of_line.at(join.line)->child(*join.build));
    is_broadcast |= names.size() == 1 && names[0] == printed.name;
  }
  table.size = stated.size.value_or(is_broadcast ? kSmall : kLarge) * table.scale;
  table.rows = stated.rows.value_or(0) * table.scale;
  table.size_given = true;
  table.catalog = false;
  if (!printed.format.empty()) table.format = printed.format;
  table.rows_given = stated.rows.has_value();
  if (!printed.is_sized && !table.stats) table.stats = {.unknown = true};
  if (!stated.size)
    scenario.assumptions.push_back({"tables." + table.name + ".size", scenario::guess::Size{table.name, table.size}});
}

void add_columns(scenario::Table& table, const plan_text::PrintedTable& printed) {
  const bool states_partitions = !table.partitioned_by.empty();
  for (const plan_text::PrintedTable::Column& column : printed.columns) {
    if (table.find(column.name) == nullptr) {
      if (table.is_measured()) scenario::fail_no_column(table, column.name, "plan");
      scenario::Column added = scenario::plain_column(column.name, column.type);
      added.type_given = true;
      table.columns.insert(std::ranges::find_if(table.columns, &scenario::Column::unnamed), std::move(added));
    }
    if (column.is_partition && !states_partitions && !table.is_measured())
      table.partitioned_by.push_back(table.find(column.name)->name);
  }
  if (!table.buckets && !table.is_measured() && !printed.bucket_columns.empty()) {
    table.buckets = {printed.buckets, printed.bucket_columns, printed.has_sorted_buckets};
    table.catalog = true;
  }
}

/// What Spark must have believed of the two sides' sizes, if a belief alone can explain its choice.
std::optional<std::array<Magnitude, 2>> sizes_behind(const plan_text::PrintedJoin& printed,
                                                     std::array<Magnitude, 2> sizes, const NodePtr& join,
                                                     const Conf& conf) {
  // A scan's unread columns leave this much doubt. A join's size is a product, which no doubt makes small.
  constexpr Magnitude kDoubt = 30, kClear = 1.1;
  const Magnitude threshold = conf.get(spark::kBroadcastThreshold).value;
  if (!printed.build || printed.algorithm == JoinAlgorithm::ShuffledHash) {
    for (Magnitude& size : sizes) size = size <= threshold ? threshold * kClear : size;
    return sizes;
  }
  Magnitude &built = sizes[position_of(*printed.build)], &streamed = sizes[position_of(opposite(*printed.build))];
  const bool has_join = any_node(join->child(*printed.build), [](const Node& node) { return node.is<Join>(); });
  if (threshold < 0 || built > threshold * (has_join ? 1 : kDoubt)) return std::nullopt;
  built = std::min(built, threshold / kClear);
  if (streamed <= built * kClear) streamed = built * kClear;
  return sizes;
}

}  // namespace

std::vector<PlanSource> sources_of_plan(const std::string& text) {
  const plan_text::Reading reading =
      plan_text::read_plan(plan_text::parse_tree(plan_text::physical_tree(text)), {Catalog()});
  const plan_text::Stated stated(text);
  std::vector<PlanSource> sources;
  for (const plan_text::PrintedTable& printed : reading.tables) {
    PlanSource& source = sources.emplace_back(
        PlanSource{printed.name, printed.format, printed.address, stated_size(stated, printed).size});
    for (const auto& [left, right] : reading.analysis.equated) {
      for (const auto& key : {left, right}) {
        if (key.table == printed.name) source.keys.insert(key.column);
      }
    }
  }
  return sources;
}

Strategy hint_for(JoinAlgorithm algorithm) {
  switch (algorithm) {
    case JoinAlgorithm::SortMerge: return Strategy::Merge;
    case JoinAlgorithm::ShuffledHash: return Strategy::ShuffleHash;
    case JoinAlgorithm::Cartesian: return Strategy::NestedLoop;
    case JoinAlgorithm::BroadcastHash:
    case JoinAlgorithm::BroadcastNestedLoop: break;
  }
  return Strategy::Broadcast;
}

sql::Analysis outline_plan(scenario::Scenario& scenario) {
  plan_text::Reading reading = read(scenario, outline_catalog_of(scenario));
  const plan_text::Stated stated(scenario.query);
  for (const plan_text::PrintedTable& printed : reading.tables) {
    if (scenario.find(printed.name) == nullptr)
      scenario.tables.push_back({.name = printed.name, .zone = scenario.zone});
    scenario::Table& table = *scenario.find(printed.name);
    const plan_text::StatedSize told = stated_size(stated, printed);
    if (!has_size(table)) assume_size(table, printed, reading, told, scenario);
    add_columns(table, printed);
    // With both rows and size, the unread columns are whatever fills the files.
    if (told.columns > 0 && !table.more_columns_given && !(table.rows_given && table.size_given)) {
      constexpr int kUsualWidth = 12;
      scenario::add_unnamed_columns(
          table, std::clamp(told.columns - static_cast<int>(table.columns.size()), 0, scenario::kMaxColumns),
          kUsualWidth);
      table.more_columns_given = true;
    }
  }
  for_each_node_with_subqueries(reading.analysis.plan, [&](const NodePtr& node) {
    if (!node->is<PythonEval>()) return;
    for (const NamedExpr& call : node->as<PythonEval>()->calls)
      scenario.functions[function_name(*call.expr)].python = true;
  });
  // A log's rows are measured, so nothing need be guessed to derive them.
  if (scenario.is_logged()) reading.analysis.compared_with.clear();
  return std::move(reading.analysis);
}

Prepared prepare_plan(scenario::Scenario scenario) {
  plan_text::Reading reading = read(scenario, catalog_of(scenario));
  sql::Analysis& analysis = reading.analysis;
  for (const auto& entry : reading.joins) analysis.joins[entry.first].number = entry.first;
  check_join_number(analysis, scenario.strategy.empty() ? 0 : scenario.strategy_join);
  for (const auto& entry : scenario.hints) {
    if (!reading.joins.contains(entry.first))
      throw InputError(fmt::format("hints.{}", entry.first), "there is no such join",
                       fmt::format("The plan has {}", reading.joins.size()));
  }
  planner::Estimator estimator(scenario.conf);
  NodePtr plan = transform_joins(analysis.plan, [&](const NodePtr& node) {
    Join join = *node->as<Join>();
    const bool is_forced =
        !scenario.strategy.empty() && (scenario.strategy_join == 0 || scenario.strategy_join == join.number);
    const auto hints = scenario.hints.find(join.number);
    // A hint of the forced kind stays on the side that Spark built.
    const bool keeps_hints =
        hints != scenario.hints.end() && (!is_forced || std::ranges::count(hints->second, scenario.strategy) > 0);
    for (const Side side : kSides) {
      if (keeps_hints || is_forced)
        hint_on(join, side) = parse_strategy(keeps_hints ? hints->second[position_of(side)] : scenario.strategy);
      const auto seen = scenario.observed.find(side_label(join.number, side));
      if (seen == scenario.observed.end()) continue;
      const Magnitude expected = estimator.of(node->child(side)).size;
      join.beliefs[position_of(side)] = {expected, expected * seen->second.belief};
    }
    return with_operator(node, std::move(join));
  });
  if (!scenario.is_logged()) measure_filters(scenario, plan);
  std::string written = scenario.query;
  return {std::move(scenario), std::move(plan), {}, std::move(written), std::move(analysis)};
}

std::pair<std::string, std::string> hint_edit(int join, Strategy strategy, Side side) {
  return {fmt::format("hints.{}", join),
          fmt::format(R"({{"{}":"{}"}})", side == Side::Left ? "left" : "right", to_string(strategy))};
}

scenario::Document reconciled(const scenario::Document& document, measure::TableCache& tables,
                              std::map<int, plan_text::PrintedJoin> joins) {
  const Prepared prepared = prepare(document.with("strategy", "null").load(), tables);
  const scenario::Scenario& scenario = prepared.scenario;
  if (joins.empty()) joins = read(scenario, catalog_of(scenario)).joins;
  planner::Estimator estimator(scenario.conf);
  const plan_text::Stated stated(scenario.query);
  auto json = document.json();
  // Edits can then name the tables that only the plan has.
  for (const scenario::Table& table : scenario.tables) {
    if (!json["tables"].contains(table.name)) json["tables"][table.name] = nlohmann::ordered_json::object();
  }
  for_each_node_with_subqueries(prepared.optimized, [&](const NodePtr& node) {
    const auto entry = node->is<Join>() ? joins.extract(node->as<Join>()->number) : decltype(joins)::node_type();
    if (entry.empty() || scenario.hints.contains(entry.key())) return;
    const plan_text::PrintedJoin& printed = entry.mapped();
    Join join = *node->as<Join>();
    const auto is_as_printed = [&] {
      const Join chosen = planner::select_join(with_operator(node, join), estimator, scenario.conf);
      return chosen.algorithm == printed.algorithm && chosen.build == printed.build;
    };
    const std::array expected{estimator.of(node->children[0]).size, estimator.of(node->children[1]).size};
    std::array believed = expected;
    const auto believe = [&](const std::array<Magnitude, 2>& sizes) {
      for (std::size_t side = 0; side < 2; ++side) join.beliefs[side] = {expected[side], believed[side] = sizes[side]};
    };
    const auto told = stated.join_on(printed.columns).value_or(plan_text::StatedJoin());
    auto hints = told.hints;
    believe({told.sizes[0] ? told.sizes[0]->value : expected[0], told.sizes[1] ? told.sizes[1]->value : expected[1]});
    for (const Side side : kSides) hint_on(join, side) = parse_strategy(hints[position_of(side)]);
    if (!is_as_printed()) {
      const std::array before = believed;
      believe(sizes_behind(printed, before, node, scenario.conf).value_or(before));
      if (!is_as_printed()) {
        believe(before);
        hints = {};
        hints[position_of(printed.build.value_or(Side::Right))] = to_string(hint_for(printed.algorithm));
      }
    }
    for (const Side side : kSides) {
      const std::size_t place = position_of(side);
      if (!hints[place].empty())
        json["hints"][std::to_string(join.number)][side == Side::Left ? "left" : "right"] = hints[place];
      const auto factor = static_cast<double>(believed[place] / std::max<Magnitude>(expected[place], 1));
      if (believed[place] != expected[place])
        json["observed"][side_label(join.number, side)]["belief"] = std::stod(fmt::format("{:.4g}", factor));
    }
  });
  return document.with_json(std::move(json));
}

}  // namespace joinsim::prepare
