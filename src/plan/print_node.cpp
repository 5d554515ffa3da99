#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plan/print.h"

namespace joinsim {
namespace {

std::string item_text(const ExprPtr& expr) { return to_string(expr); }
std::string item_text(const Attribute& attribute) { return to_string(attribute); }

std::string item_text(const NamedExpr& item) {
  return item.is_pass_through() ? to_string(item.as) : to_string(item.expr) + " AS " + to_string(item.as);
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
    case Partitioning::Scheme::Grouped:
      return fmt::format("KeyGroupedPartitioning({}, {})", list_text(partitioning.keys), partitioning.count);
    case Partitioning::Scheme::Single:
    case Partitioning::Scheme::Unknown: break;
  }
  return "SinglePartition";
}

std::string join_arguments(const Join& join) {
  std::vector<std::string> parts;
  if (!join.left_keys.empty())
    parts.push_back(fmt::format("[{}], [{}]", list_text(join.left_keys), list_text(join.right_keys)));
  if (join.algorithm != JoinAlgorithm::Cartesian)
    parts.push_back(join.is_cross ? "Cross" : to_string(join.type, join.is_single));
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
  if (!scan.pruned_columns.empty()) {
    text += fmt::format(" ReadSchema: [{}]", joined(scan.pruned_columns, ", ", [](const Attribute& column) {
                          return column.name + ":" + to_string(column.type);
                        }));
  }
  if (scan.is_grouped()) return text + fmt::format(" Grouped: {} partitions", scan.bucket_tasks);
  if (scan.bucket_tasks > 0)
    text += fmt::format(" Bucketed: true, {} out of {}", scan.bucket_tasks, scan.table->buckets);
  return text;
}

std::string aggregate_arguments(const Aggregate& aggregate) {
  const char* prefix = aggregate.mode == Aggregate::Mode::Final     ? ""
                       : aggregate.mode == Aggregate::Mode::Partial ? "partial_"
                                                                    : "merge_";
  return fmt::format(
      "(keys=[{}], functions=[{}])", list_text(aggregate.keys),
      joined(aggregate.aggregates, ", ", [&](const NamedExpr& item) { return prefix + to_string(item.expr); }));
}

const char* origin_name(const Exchange& exchange) {
  switch (exchange.origin) {
    case Exchange::Origin::EnsureRequirements: return "ENSURE_REQUIREMENTS";
    case Exchange::Origin::RepartitionByColumn: return "REPARTITION_BY_COL";
    case Exchange::Origin::RepartitionByCount: return "REPARTITION_BY_NUM";
    case Exchange::Origin::Rebalance: break;
  }
  return exchange.partitioning.keys.empty() ? "REBALANCE_PARTITIONS_BY_NONE" : "REBALANCE_PARTITIONS_BY_COL";
}

/// The side of a skewed join that is only repeated, and not split, does not count as skewed.
const char* read_name(const ShuffleRead& read) {
  if (read.local) return "local";
  const bool is_split = std::ranges::any_of(*read.specs, [](const ReadSpec& spec) { return spec.end_mapper >= 0; });
  if (read.coalesced) return is_split ? "coalesced and skewed" : "coalesced";
  return is_split ? "skewed" : "";
}

std::string arguments_text(const Node& node) {
  return match<std::string>(
      node.op, [&](const Scan& scan) { return scan_arguments(scan, node.output); },
      [](const Filter& filter) { return to_string(filter.condition); },
      [](const Project& project) { return fmt::format("[{}]", list_text(project.items)); },
      [](const Join& join) { return join_arguments(join); },
      [](const Aggregate& aggregate) { return aggregate_arguments(aggregate); },
      [](const Values& values) { return values.output.empty() ? "" : fmt::format("[{}]", list_text(values.output)); },
      [](const Sequence& range) { return fmt::format("({}, {}, step={})", range.start, range.end, range.step); },
      [](const Expand& expand) {
        return fmt::format(
            "[{}], [{}]", joined(expand.projections, ", ", [](const Exprs& row) { return "[" + list_text(row) + "]"; }),
            list_text(expand.output));
      },
      [](const Sort& sort) { return fmt::format("[{}], {}", list_text(sort.keys), sort.global); },
      [](const Limit& limit) {
        if (std::isinf(limit.rows)) return fmt::format("{:.0f}", limit.offset);
        const std::string offset = limit.offset > 0 ? fmt::format(", offset={:.0f}", limit.offset) : "";
        return limit.order.empty()
                   ? fmt::format("{:.0f}{}", limit.rows, offset)
                   : fmt::format("(limit={:.0f}{}, orderBy=[{}])", limit.rows, offset, list_text(limit.order));
      },
      [](const Generate& generate) {
        return fmt::format("{}, [{}]", to_string(generate.generator), list_text(generate.elements));
      },
      [](const Window& window) {
        return fmt::format("[{}], [{}], [{}]", list_text(window.functions), list_text(window.partition_by),
                           list_text(window.order_by));
      },
      [](const GroupLimit& limit) {
        return fmt::format("[{}], [{}], {:.0f}, {}", list_text(limit.partition_by), list_text(limit.order_by),
                           limit.rows, limit.is_partial ? "Partial" : "Final");
      },
      [](const PythonEval& python) { return fmt::format("[{}]", list_text(python.calls)); },
      [](const Coalesce& coalesce) { return std::to_string(coalesce.partitions); },
      [](const Write& write) { return write.format + " " + write.table; },
      [](const Empty& empty) { return fmt::format("[{}]", list_text(empty.output)); },
      [](const Exchange& exchange) { return partitioning_text(exchange.partitioning) + ", " + origin_name(exchange); },
      [](const Broadcast& broadcast) -> std::string {
        if (broadcast.keys.empty()) return "IdentityBroadcastMode";
        return fmt::format("HashedRelationBroadcastMode(List({}),{})", list_text(broadcast.keys), broadcast.null_aware);
      },
      [](const QueryStage& stage) { return std::to_string(stage.id); },
      [](const ShuffleRead& read) { return read_name(read); },
      [](const OneOf<Union, Opaque, Hint, Planned> auto&) { return ""; });
}

}  // namespace

std::string to_string(JoinType type, bool is_single) {
  switch (type) {
    case JoinType::Inner: return "Inner";
    case JoinType::LeftOuter: return is_single ? "LeftSingle" : "LeftOuter";
    case JoinType::RightOuter: return "RightOuter";
    case JoinType::FullOuter: return "FullOuter";
    case JoinType::LeftSemi: return "LeftSemi";
    case JoinType::LeftAnti: return "LeftAnti";
    case JoinType::Existence: break;
  }
  return "ExistenceJoin";
}

std::string to_string(JoinAlgorithm algorithm) {
  switch (algorithm) {
    case JoinAlgorithm::BroadcastHash: return "BroadcastHashJoin";
    case JoinAlgorithm::SortMerge: return "SortMergeJoin";
    case JoinAlgorithm::ShuffledHash: return "ShuffledHashJoin";
    case JoinAlgorithm::BroadcastNestedLoop: return "BroadcastNestedLoopJoin";
    case JoinAlgorithm::Cartesian: break;
  }
  return "CartesianProduct";
}

std::string to_string(Side side) { return side == Side::Left ? "left" : "right"; }

std::string to_string(Strategy strategy) {
  switch (strategy) {
    case Strategy::Broadcast: return "broadcast";
    case Strategy::Merge: return "merge";
    case Strategy::ShuffleHash: return "shuffle_hash";
    case Strategy::NestedLoop: return "nested_loop";
    case Strategy::NoBroadcastHash: return "no_broadcast_hash";
    case Strategy::PreferShuffleHash: break;
  }
  return "prefer_shuffle_hash";
}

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
  return match<std::string>(
      node.op,
      [&](const Scan& scan) {
        if (scan.table->is_values) return (physical ? "LocalTableScan " : "LocalRelation ") + scan.table->name;
        return fmt::format("{} {} {}", physical ? "Scan" : "Relation", scan.table->format, scan.table->name);
      },
      [](const Join& join) -> std::string {
        if (join.is_lateral) return "LateralJoin";
        return join.algorithm ? to_string(*join.algorithm) + (join.skew ? "(skew=true)" : "") : "Join";
      },
      [&](const Aggregate& aggregate) -> std::string {
        if (!physical) return "Aggregate";
        if (aggregate.holds_objects()) return "ObjectHashAggregate";
        return aggregate.sort_based ? "SortAggregate" : "HashAggregate";
      },
      [](const Limit& limit) -> std::string {
        if (std::isinf(limit.rows)) return "Offset";
        if (limit.scope == Limit::Scope::Local) return "LocalLimit";
        if (!limit.order.empty()) return "TakeOrderedAndProject";
        return limit.scope == Limit::Scope::Collect ? "CollectLimit" : "GlobalLimit";
      },
      [](const Opaque& opaque) { return opaque.name; },
      [&](const QueryStage& stage) -> std::string {
        if (stage.reused) return "ReusedExchange";
        return node.child()->is<Broadcast>() ? "BroadcastQueryStage" : "ShuffleQueryStage";
      },
      [](const Filter&) { return "Filter"; }, [](const Project&) { return "Project"; },
      [&](const Values& values) {
        if (values.output.empty() && values.rows->size() == 1)
          return physical ? "Scan OneRowRelation" : "OneRowRelation";
        return physical ? "LocalTableScan" : "LocalRelation";
      },
      [](const Sequence&) { return "Range"; }, [](const Expand&) { return "Expand"; },
      [](const Sort&) { return "Sort"; }, [](const Union&) { return "Union"; },
      [](const Generate&) { return "Generate"; }, [](const Window&) { return "Window"; },
      [](const GroupLimit&) { return "WindowGroupLimit"; }, [](const PythonEval&) { return "BatchEvalPython"; },
      [](const Coalesce&) { return "Coalesce"; }, [](const Write&) { return "WriteFiles"; },
      [](const Empty&) { return "EmptyRelation"; }, [](const Hint&) { return "ResolvedHint"; },
      [](const Exchange&) { return "Exchange"; }, [](const Broadcast&) { return "BroadcastExchange"; },
      [](const ShuffleRead&) { return "AQEShuffleRead"; }, [](const Planned&) { return "LogicalQueryStage"; });
}

std::string node_line(const Node& node) {
  const std::string arguments = arguments_text(node);
  const bool is_attached = arguments.empty() || (node.is<Aggregate, Limit>() && arguments.starts_with('('));
  return node_name(node) + (is_attached ? "" : " ") + arguments;
}

}  // namespace joinsim
