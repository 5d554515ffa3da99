#include "plan/join_keys.h"
#include "planner/estimate.h"
#include "planner/rules.h"

// PartitionPruning and InjectRuntimeFilter: one side of a join filters the other before it is shuffled.
namespace joinsim::planner {
namespace {

bool is_likely_selective(const ExprPtr& test) {
  if (test->calls(Op::Not)) return is_likely_selective(test->args[0]);
  if (test->calls(Op::And)) return std::ranges::any_of(test->args, is_likely_selective);
  if (test->calls(Op::Or)) return std::ranges::all_of(test->args, is_likely_selective);
  const bool matches_text =
      test->is<Call>() && test->args.size() > 1 && test->type == kBoolean && test->args[0]->type.is_string();
  return is_comparison(test->op()) || test->calls(Op::In, Op::InSet) || matches_text;
}

/// A key, restated over the scan that it comes from.
struct Lineage {
  ExprPtr key;
  NodePtr scan;
};

std::optional<Lineage> trace_to_scan(const ExprPtr& key, const NodePtr& node) {
  if (!key || !key->summary.reads_columns) return std::nullopt;
  if (const auto* project = node->as<Project>())
    return trace_to_scan(substitute_if_compact(key, project->items), node->child());
  if (node->is<Union>()) return trace_to_scan(for_union_input(key, *node, node->child()), node->child());
  if (node->is<Scan>()) return Lineage{key, node};
  for (const auto& child : node->children) {
    if (reads_only(key, ids_of(child->output))) return trace_to_scan(key, child);
  }
  return std::nullopt;
}

bool can_prune_side(JoinType type, Side side) {
  return !preserves(type, side) && (side == Side::Left || !is_left_existence(type));
}

class RuntimeFilters {
 public:
  explicit RuntimeFilters(RuleContext& context) : context_(context), conf_(context.conf), estimator_(context.conf) {}

  NodePtr with_partition_pruning(const NodePtr& node) {
    return with_filters(node, [&](Side side, const ExprPtr& key, const ExprPtr& other_key) -> ExprPtr {
      const auto lineage = trace_to_scan(key, node->child(side));
      if (!lineage ||
          partition_conditions(*lineage->scan->as<Scan>(), predicate(Op::IsNotNull, {lineage->key})).empty())
        return nullptr;
      const NodePtr& other = node->child(opposite(side));
      const int number = node->as<Join>()->number;
      const std::string table = lineage->scan->as<Scan>()->table->name;
      if (!any_node(other,
                    [](const Node& n) { return n.is<Filter>() && is_likely_selective(n.as<Filter>()->condition); })) {
        context_.notes.emplace_back(note::NoFilterToPruneBy{number, table});
        return nullptr;
      }
      const RuntimeFilter filter{RuntimeFilter::Method::PartitionPruning, other, number,
                                 is_worth_own_subquery(lineage->scan, other)};
      context_.notes.emplace_back(note::PartitionsPruned{number, table, !filter.runs_alone});
      return make_expr(filter, kBoolean, {key, other_key});
    });
  }

  NodePtr with_bloom_filters(const NodePtr& node) {
    return with_filters(node, [&](Side side, const ExprPtr& key, const ExprPtr& other_key) -> ExprPtr {
      const NodePtr& large = node->child(side);
      if (bloom_filters_ >= conf_.get(spark::kMaxRuntimeFilters) || needs_rows(key) || needs_rows(other_key) ||
          largest_scan(large) < conf_.get(spark::kBloomFilterScanSizeThreshold).value || !trace_to_scan(key, large) ||
          is_filtered_on(key, large) || is_filtered_on(other_key, node->child(opposite(side))) ||
          !(is_probably_shuffled(*node) ||
            any_node(large, [&](const Node& n) { return n.is<Aggregate, Window>() || is_probably_shuffled(n); }))) {
        return nullptr;
      }
      const auto source =
          selective_source(other_key, node->child(opposite(side)), {other_key, node->child(opposite(side))}, false);
      if (!source) return nullptr;
      const int number = node->as<Join>()->number;
      const NodePtr creation = prune_columns(projected(referenced(source->key), source->scan), context_);
      const Magnitude size = estimator_.of(source->scan).size;
      const Bytes limit = conf_.get(spark::kBloomFilterCreationSideThreshold);
      if (size > limit.value) {
        context_.notes.emplace_back(note::TooLargeForBloomFilter{number, size, limit});
        return nullptr;
      }
      ++bloom_filters_;
      context_.notes.emplace_back(note::BloomFilterAdded{number, key});
      return make_expr(RuntimeFilter{RuntimeFilter::Method::Bloom, creation, number}, kBoolean, {key, source->key});
    });
  }

 private:
  /// For each pair of keys, tries to filter the left side and failing that the right.
  template <typename MakeFilter>
  static NodePtr with_filters(const NodePtr& node, MakeFilter make_filter) {
    if (!node->is<Join>()) return node;
    const JoinKeys keys = split_join_keys(*node);
    std::vector<NodePtr> children = node->children;
    for (std::size_t i = 0; i < keys.left.size(); ++i) {
      for (const Side side : {Side::Left, Side::Right}) {
        const ExprPtr filter = can_prune_side(node->as<Join>()->type, side)
                                   ? make_filter(side, keys.of(side)[i], keys.of(opposite(side))[i])
                                   : nullptr;
        if (!filter) continue;
        NodePtr& child = children[position_of(side)];
        child = filtered({filter}, child);
        break;
      }
    }
    return with_children(node, std::move(children));
  }

  bool is_worth_own_subquery(const NodePtr& scan, const NodePtr& other) {
    if (conf_.get(spark::kPartitionPruningReuseBroadcastOnly)) return false;
    Magnitude overhead = 0;
    for_each_node(other, [&](const NodePtr& leaf) { overhead += leaf->is<Scan>() ? estimator_.of(leaf).size : 0; });
    return conf_.get(spark::kPartitionPruningFallbackFilterRatio) * estimator_.of(scan).size > overhead;
  }

  Magnitude largest_scan(const NodePtr& node) {
    const bool is_scan = node->is<Scan>() || (node->is<Filter>() && node->child()->is<Scan>());
    Magnitude largest = is_scan ? estimator_.of(node).size : 0;
    if (is_scan) return largest >= conf_.get(spark::kDefaultSizeInBytes).value ? 0 : largest;
    for (const auto& child : node->children) largest = std::max(largest, largest_scan(child));
    return largest;
  }

  bool is_probably_shuffled(const Node& node) {
    const auto* join = node.as<Join>();
    return join != nullptr && join->left_hint != Strategy::Broadcast && join->right_hint != Strategy::Broadcast &&
           std::ranges::none_of(node.children,
                                [&](const NodePtr& child) { return estimator_.can_broadcast_by_size(child); });
  }

  static bool is_filtered_on(const ExprPtr& key, const NodePtr& side) {
    const auto guards_key = [&](const Expr& part) { return part.is<RuntimeFilter>() && same_expr(part.args[0], key); };
    return any_node(side, [&](const Node& node) {
      return node.is<Filter>() && contains(node.as<Filter>()->condition, guards_key);
    });
  }

  /// The join-free plan, with a selective filter, that the key comes from. `top` is where the search last left a join.
  std::optional<Lineage> selective_source(const ExprPtr& key, const NodePtr& node, const Lineage& top,
                                          bool is_selective) {
    if (!key) return std::nullopt;
    if (node->is<Scan>()) return is_selective ? std::optional(top) : std::nullopt;
    if (const auto* project = node->as<Project>())
      return selective_source(substitute_if_compact(key, project->items), node->child(), top, is_selective);
    if (const auto* filter = node->as<Filter>()) {
      if (needs_rows(filter->condition)) return std::nullopt;
      return selective_source(key, node->child(), top, is_selective || is_likely_selective(filter->condition));
    }
    if (!node->is<Join>()) return std::nullopt;
    const Side side = reads_only(key, ids_of(node->child()->output)) ? Side::Left : Side::Right;
    if (!reads_only(key, ids_of(node->child(side)->output))) return std::nullopt;
    if (auto found = selective_source(key, node->child(side), {key, node->child(side)}, false)) return found;
    if (conf_.version() == SparkVersion::V3_5 || preserves(node->as<Join>()->type, side)) return std::nullopt;
    const JoinKeys keys = split_join_keys(*node);
    for (std::size_t i = 0; i < keys.left.size(); ++i) {
      const Lineage partner{keys.of(opposite(side))[i], node->child(opposite(side))};
      if (same_expr(keys.of(side)[i], key)) return selective_source(partner.key, partner.scan, partner, false);
    }
    return std::nullopt;
  }

  RuleContext& context_;
  const Conf& conf_;
  Estimator estimator_;
  int bloom_filters_ = 0;
};

}  // namespace

NodePtr inject_runtime_filters(const NodePtr& plan, RuleContext& context) {
  RuntimeFilters filters(context);
  NodePtr result = plan;
  if (context.conf.get(spark::kPartitionPruningEnabled)) {
    result = transform_up(result, [&](const NodePtr& node) { return filters.with_partition_pruning(node); });
  }
  if (context.conf.get(spark::kBloomFilterEnabled)) {
    result = transform_up(result, [&](const NodePtr& node) { return filters.with_bloom_filters(node); });
  }
  return result;
}

}  // namespace joinsim::planner
