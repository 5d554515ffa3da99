#include "planner/inject_bloom_filters.h"

#include <algorithm>

#include "plan/join_keys.h"
#include "planner/estimate.h"
#include "planner/prune_columns.h"
#include "planner/runtime_filters.h"

namespace joinsim::planner {
namespace {

/// Whether Spark turns the LIKE into a plain search for a prefix, a suffix, both, or a part (LikeSimplification).
bool is_plain_search(const Expr& like) {
  const auto* pattern = as_constant<std::string>(like.args[1]);
  if (pattern == nullptr || pattern->find_first_of("_\\") != std::string::npos) return false;
  const auto pieces = std::ranges::count(*pattern, '%');
  return pieces < 2 || (pieces == 2 && pattern->starts_with('%') && pattern->ends_with('%'));
}

/// Whether it is cheap enough to work out a second time.
bool is_simple(const ExprPtr& expr) {
  return !contains(expr, [](const Expr& part) {
    if (part.calls(Op::Like)) return !is_plain_search(part);
    const Effort effort = part.is<Call>() ? part.function()->effort : Effort::Plain;
    return part.is<UserCall>() || effort == Effort::Pattern || (effort == Effort::Parse && part.type.is_nested());
  });
}

class BloomFilters {
 public:
  explicit BloomFilters(RuleContext& context) : context_(context), conf_(context.conf), estimator_(context.conf) {}

  ExprPtr filter_for(const NodePtr& node, Side side, const ExprPtr& key, const ExprPtr& other_key) {
    const NodePtr& large = node->child(side);
    if (bloom_filters_ >= conf_.get(spark::kMaxRuntimeFilters) ||
        largest_scan(large) < conf_.get(spark::kBloomFilterScanSizeThreshold).value || !is_simple(key) ||
        !is_simple(other_key) || !trace_to_scan(key, large) || has_bloom_filter(key, large) ||
        is_pruned_by(key, large) || is_pruned_by(other_key, node->child(opposite(side))) ||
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
  }

 private:
  Magnitude largest_scan(const NodePtr& node) {
    if (node->children.empty() || (node->is<Filter>() && node->child()->is<Scan>())) {
      const Magnitude size = estimator_.of(node).size;
      return size >= conf_.get(spark::kDefaultSizeInBytes).value ? 0 : size;
    }
    if (const auto found = largest_scans_.find(node); found != largest_scans_.end()) return found->second;
    Magnitude largest = 0;
    for (const auto& child : node->children) largest = std::max(largest, largest_scan(child));
    return largest_scans_[node] = largest;
  }

  bool is_probably_shuffled(const Node& node) {
    const auto* join = node.as<Join>();
    return join != nullptr && join->left_hint != Strategy::Broadcast && join->right_hint != Strategy::Broadcast &&
           std::ranges::none_of(node.children,
                                [&](const NodePtr& child) { return estimator_.can_broadcast_by_size(child); });
  }

  static bool guards(const Node& node, const ExprPtr& key, RuntimeFilter::Method method) {
    return node.is<Filter>() && contains(node.as<Filter>()->condition, [&](const Expr& part) {
             return is_runtime_filter(part, method) && same_expr(part.args[0], key);
           });
  }

  static bool has_bloom_filter(const ExprPtr& key, const NodePtr& side) {
    return any_node(side, [&](const Node& node) { return guards(node, key, RuntimeFilter::Method::Bloom); });
  }

  /// Only this join's own pruning counts, which still stands right beneath it.
  static bool is_pruned_by(const ExprPtr& key, const NodePtr& side) {
    return guards(*side, key, RuntimeFilter::Method::PartitionPruning) ||
           (side->is<Filter>() && is_pruned_by(key, side->child()));
  }

  /// The join-free plan, with a selective filter, that the key comes from. `top` is where the search last left a join.
  std::optional<Lineage> selective_source(const ExprPtr& key, const NodePtr& node, const Lineage& top,
                                          bool is_selective) {
    if (node->children.empty()) return is_selective ? std::optional(top) : std::nullopt;
    if (node->is<Project>()) return selective_source(key, node->child(), top, is_selective);
    if (const auto* filter = node->as<Filter>()) {
      if (!is_simple(filter->condition)) return std::nullopt;
      return selective_source(key, node->child(), top, is_selective || is_likely_selective(filter->condition));
    }
    if (!node->is<Join>() || !key->is<Attribute>()) return std::nullopt;
    const JoinKeys keys = split_join_keys(*node);
    const Side side = reads_only(key, ids_of(node->child()->output)) ? Side::Left : Side::Right;
    if (keys.left.empty() || !reads_only(key, ids_of(node->child(side)->output))) return std::nullopt;
    if (auto found = selective_source(key, node->child(side), {key, node->child(side)}, false)) return found;
    if (conf_.version() == SparkVersion::V3_5 || !can_prune_side(*node->as<Join>(), side)) return std::nullopt;
    for (std::size_t i = 0; i < keys.left.size(); ++i) {
      const Lineage partner{keys.of(opposite(side))[i], node->child(opposite(side))};
      if (same_expr(keys.of(side)[i], key)) return selective_source(partner.key, partner.scan, partner, false);
    }
    return std::nullopt;
  }

  RuleContext& context_;
  const Conf& conf_;
  Estimator estimator_;
  std::unordered_map<NodePtr, Magnitude> largest_scans_;
  int bloom_filters_ = 0;
};

}  // namespace

NodePtr inject_bloom_filters(const NodePtr& plan, RuleContext& context) {
  if (!context.conf.get(spark::kBloomFilterEnabled)) return plan;
  BloomFilters filters(context);
  return with_key_filters(plan, std::bind_front(&BloomFilters::filter_for, &filters));
}

}  // namespace joinsim::planner
