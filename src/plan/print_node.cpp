#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/overloaded.h"
#include "core/text.h"
#include "plan/print.h"

namespace joinsim {
namespace {

constexpr std::array kStrategyNames{"broadcast",          "merge", "shuffle_hash", "nested_loop", "no_broadcast_hash",
                                    "prefer_shuffle_hash"};

std::string item_text(const ExprPtr& expr) { return to_string(expr); }
std::string item_text(const Attribute& attribute) { return to_string(attribute); }

std::string item_text(const NamedExpr& item) {
  const bool is_bare = item.expr->op == Op::Column && item.expr->column == item.as;
  return is_bare ? to_string(item.as) : to_string(item.expr) + " AS " + to_string(item.as);
}

std::string item_text(const SortKey& key) {
  return fmt::format("{} {} NULLS {}", to_string(key.expr), key.ascending ? "ASC" : "DESC",
                     key.nulls_first ? "FIRST" : "LAST");
}

template <typename Item>
std::string list_text(const std::vector<Item>& items) {
  return joined(items, ", ", [](const Item& item) { return item_text(item); });
}

std::string partitioning_text(const Partitioning& partitioning) {
  switch (partitioning.scheme) {
    case Partitioning::Scheme::Hash:
      return fmt::format("hashpartitioning({}, {})", list_text(partitioning.keys), partitioning.count);
    case Partitioning::Scheme::Range:
      return fmt::format("rangepartitioning({}, {})", list_text(partitioning.keys), partitioning.count);
    case Partitioning::Scheme::RoundRobin: return fmt::format("RoundRobinPartitioning({})", partitioning.count);
    default: return "SinglePartition";
  }
}

std::string join_arguments(const Join& join) {
  std::vector<std::string> parts;
  if (!join.left_keys.empty())
    parts.push_back(fmt::format("[{}], [{}]", list_text(join.left_keys), list_text(join.right_keys)));
  if (join.algorithm != JoinAlgorithm::Cartesian) parts.push_back(join.is_cross ? "Cross" : to_string(join.type));
  if (join.build) {
    parts.insert(join.left_keys.empty() ? parts.begin() : parts.end(),
                 join.build == Side::Left ? "BuildLeft" : "BuildRight");
  }
  if (join.condition) parts.push_back(to_string(join.condition));
  if (join.algorithm == JoinAlgorithm::BroadcastHash) parts.emplace_back(join.null_aware ? "true" : "false");
  if (!join.algorithm && join.left_hint)
    parts.push_back(fmt::format("leftHint=(strategy={})", lower(hint_name(*join.left_hint))));
  if (!join.algorithm && join.right_hint)
    parts.push_back(fmt::format("rightHint=(strategy={})", lower(hint_name(*join.right_hint))));
  return joined(parts, ", ");
}

std::string scan_arguments(const Scan& scan, const Attributes& output) {
  std::string text = fmt::format("[{}]", list_text(output));
  if (scan.partition_filter)
    text += fmt::format(" PartitionFilters: [{}]", list_text(conjuncts(scan.partition_filter)));
  if (scan.bucket_tasks > 0)
    text += fmt::format(" Bucketed: true, {} out of {}", scan.bucket_tasks, scan.table->buckets);
  return text;
}

std::string aggregate_arguments(const Aggregate& aggregate) {
  const char* prefix = std::array{"", "partial_", "merge_"}[static_cast<std::size_t>(aggregate.mode)];
  return fmt::format(
      "(keys=[{}], functions=[{}])", list_text(aggregate.keys),
      joined(aggregate.aggregates, ", ", [&](const NamedExpr& item) { return prefix + to_string(item.expr); }));
}

std::string arguments_text(const Node& node) {
  return std::visit(
      Overloaded{[&](const Scan& scan) { return scan_arguments(scan, node.output); },
                 [](const Filter& filter) { return to_string(filter.condition); },
                 [](const Project& project) { return fmt::format("[{}]", list_text(project.items)); },
                 [](const Join& join) { return join_arguments(join); },
                 [](const Aggregate& aggregate) { return aggregate_arguments(aggregate); },
                 [](const Expand& expand) { return fmt::format("{} projections", expand.copies); },
                 [](const Sort& sort) { return fmt::format("[{}], {}", list_text(sort.keys), sort.global); },
                 [](const Limit& limit) {
                   return limit.order.empty()
                              ? fmt::format("{:.0f}", limit.rows)
                              : fmt::format("(limit={:.0f}, orderBy=[{}])", limit.rows, list_text(limit.order));
                 },
                 [](const Generate& generate) {
                   return fmt::format("explode({}), [{}]", to_string(generate.generator), to_string(generate.element));
                 },
                 [](const Window& window) {
                   return fmt::format("[{}], [{}], [{}]", list_text(window.functions), list_text(window.partition_by),
                                      list_text(window.order_by));
                 },
                 [](const GroupLimit& limit) {
                   return fmt::format("[{}], [{}], {:.0f}, {}", list_text(limit.partition_by),
                                      list_text(limit.order_by), limit.rows, limit.is_partial ? "Partial" : "Final");
                 },
                 [](const PythonEval& python) { return fmt::format("[{}]", list_text(python.calls)); },
                 [](const Coalesce& coalesce) { return std::to_string(coalesce.partitions); },
                 [](const Write& write) { return write.format + " " + write.table; },
                 [](const Empty& empty) { return fmt::format("[{}]", list_text(empty.output)); },
                 [](const Exchange& exchange) {
                   constexpr std::array kOrigins{"ENSURE_REQUIREMENTS", "REPARTITION_BY_COL", "REPARTITION_BY_NUM",
                                                 "REBALANCE_PARTITIONS"};
                   return partitioning_text(exchange.partitioning) + ", " +
                          kOrigins[static_cast<std::size_t>(exchange.origin)];
                 },
                 [](const Broadcast& broadcast) -> std::string {
                   if (broadcast.keys.empty()) return "IdentityBroadcastMode";
                   return fmt::format("HashedRelationBroadcastMode(List({}),{})", list_text(broadcast.keys),
                                      broadcast.null_aware);
                 },
                 [](const QueryStage& stage) { return std::to_string(stage.id); },
                 [](const ShuffleRead& read) -> std::string {
                   if (read.local) return "local";
                   if (read.coalesced && read.skewed) return "coalesced and skewed";
                   return read.skewed ? "skewed" : "coalesced";
                 },
                 [](const auto&) { return std::string(); }},
      node.op);
}

}  // namespace

std::string to_string(JoinType type) {
  return std::array{"Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "ExistenceJoin"}
      [static_cast<std::size_t>(type)];
}

std::string to_string(JoinAlgorithm algorithm) {
  return std::array{"BroadcastHashJoin", "SortMergeJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin",
                    "CartesianProduct"}[static_cast<std::size_t>(algorithm)];
}

std::string to_string(Side side) { return side == Side::Left ? "left" : "right"; }
std::string to_string(Strategy strategy) { return kStrategyNames[static_cast<std::size_t>(strategy)]; }

std::optional<Strategy> parse_strategy(std::string_view text) {
  for (const Strategy strategy : {Strategy::Broadcast, Strategy::Merge, Strategy::ShuffleHash, Strategy::NestedLoop}) {
    if (same_name(text, to_string(strategy))) return strategy;
  }
  return std::nullopt;
}

std::string hint_name(Strategy strategy) {
  return strategy == Strategy::NestedLoop ? "SHUFFLE_REPLICATE_NL" : upper(to_string(strategy));
}

std::string node_name(const Node& node) {
  const bool physical = node.logical != nullptr;
  return std::visit(
      Overloaded{[&](const Scan& scan) -> std::string {
                   if (scan.table->is_values)
                     return (physical ? "LocalTableScan " : "LocalRelation ") + scan.table->name;
                   return fmt::format("{} {} {}", physical ? "Scan" : "Relation", scan.table->format, scan.table->name);
                 },
                 [](const Join& join) -> std::string {
                   if (join.is_subquery) return "Subquery";
                   return join.algorithm ? to_string(*join.algorithm) + (join.skew ? "(skew=true)" : "") : "Join";
                 },
                 [&](const Aggregate& aggregate) -> std::string {
                   if (!physical) return "Aggregate";
                   return aggregate.sort_based ? "SortAggregate" : "HashAggregate";
                 },
                 [](const Limit& limit) -> std::string {
                   if (limit.scope == Limit::Scope::Local) return "LocalLimit";
                   if (!limit.order.empty()) return "TakeOrderedAndProject";
                   return limit.scope == Limit::Scope::Collect ? "CollectLimit" : "GlobalLimit";
                 },
                 [](const Opaque& opaque) { return opaque.name; },
                 [&](const QueryStage& stage) -> std::string {
                   if (stage.reused) return "ReusedExchange";
                   return node.child()->is<Broadcast>() ? "BroadcastQueryStage" : "ShuffleQueryStage";
                 },
                 [&](const auto&) -> std::string {
                   constexpr std::array<const char*, std::variant_size_v<Operator>> kNames{"",
                                                                                           "Filter",
                                                                                           "Project",
                                                                                           "",
                                                                                           "",
                                                                                           "Expand",
                                                                                           "Sort",
                                                                                           "",
                                                                                           "Union",
                                                                                           "Generate",
                                                                                           "Window",
                                                                                           "WindowGroupLimit",
                                                                                           "BatchEvalPython",
                                                                                           "Coalesce",
                                                                                           "WriteFiles",
                                                                                           "",
                                                                                           "EmptyRelation",
                                                                                           "ResolvedHint",
                                                                                           "Exchange",
                                                                                           "BroadcastExchange",
                                                                                           "",
                                                                                           "AQEShuffleRead",
                                                                                           "LogicalQueryStage"};
                   return kNames[node.op.index()];
                 }},
      node.op);
}

std::string node_line(const Node& node) {
  const std::string arguments = arguments_text(node);
  const bool is_attached = arguments.empty() || (node.is<Aggregate, Limit>() && arguments.starts_with('('));
  return node_name(node) + (is_attached ? "" : " ") + arguments;
}

}  // namespace joinsim
