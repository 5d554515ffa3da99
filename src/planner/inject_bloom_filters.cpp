#include "planner/inject_bloom_filters.h"

#include <algorithm>

#include "plan/join_keys.h"
#include "planner/estimate.h"
#include "planner/prune_columns.h"
#include "planner/runtime_filters.h"

namespace joinsim::planner {
namespace {

class BloomFilters {
 public:
  explicit BloomFilters(RuleContext& context) : context_(context), conf_(context.conf), estimator_(context.conf) {}

  ExprPtr filter_for(const NodePtr& node, Side side, const ExprPtr& key, const ExprPtr& other_key) {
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
  }

 private:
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

NodePtr inject_bloom_filters(const NodePtr& plan, RuleContext& context) {
  if (!context.conf.get(spark::kBloomFilterEnabled)) return plan;
  BloomFilters filters(context);
  return with_key_filters(plan, std::bind_front(&BloomFilters::filter_for, &filters));
}

}  // namespace joinsim::planner
