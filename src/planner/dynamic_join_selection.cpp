#include <algorithm>

#include "plan/join_keys.h"
#include "planner/staged_plan.h"

namespace joinsim::planner {
namespace {

const StageStatistics* finished_shuffle(const NodePtr& side, const FinishedStages& stages) {
  const auto* planned = side->as<Planned>();
  return planned == nullptr ? nullptr : stages.of_shuffle(*planned->physical);
}

bool is_sparse(const StageStatistics* shuffle, const Conf& conf) {
  if (shuffle == nullptr) return false;
  const auto filled =
      static_cast<double>(std::ranges::count_if(shuffle->reducer_sizes, [](Bytes size) { return size.value > 0; }));
  return filled > 0 &&
         filled / static_cast<double>(shuffle->reducer_sizes.size()) < conf.get(spark::kNonEmptyPartitionRatio);
}

bool suits_local_hash_map(const StageStatistics& shuffle, const Conf& conf) {
  const Bytes limit = conf.get(spark::kMaxLocalHashMapSize);
  return limit >= conf.get(spark::kAdvisoryPartitionSize) && std::ranges::max(shuffle.reducer_sizes) <= limit;
}

std::optional<Strategy> dynamic_hint(const Node& node, Side side, const FinishedStages& stages, const Conf& conf) {
  const StageStatistics* own = finished_shuffle(node.child(side), stages);
  if (own == nullptr) return std::nullopt;
  // A shuffled join skips an empty partition at once, unless it must still pass the other side's rows through.
  const JoinType type = node.as<Join>()->type;
  const bool passes_rows_through = preserves(type, opposite(side)) && type != JoinType::Existence;
  const bool demotes = can_broadcast_side(type, side) &&
                       (passes_rows_through ? !is_sparse(own, conf) &&
                                                  is_sparse(finished_shuffle(node.child(opposite(side)), stages), conf)
                                            : is_sparse(own, conf));
  if (suits_local_hash_map(*own, conf)) return demotes ? Strategy::ShuffleHash : Strategy::PreferShuffleHash;
  return demotes ? std::optional(Strategy::NoBroadcastHash) : std::nullopt;
}

}  // namespace

NodePtr with_dynamic_hints(const NodePtr& logical, const FinishedStages& stages, const Conf& conf) {
  return transform_down(logical, [&](const NodePtr& node) {
    const auto* before = node->as<Join>();
    if (before == nullptr) return node;
    const auto hint = [&](Side side) {
      return hint_on(*before, side) ? hint_on(*before, side) : dynamic_hint(*node, side, stages, conf);
    };
    const auto left = hint(Side::Left), right = hint(Side::Right);
    if ((left == before->left_hint && right == before->right_hint) || split_join_keys(*node).left.empty()) return node;
    Join join = *before;
    join.left_hint = left;
    join.right_hint = right;
    return with_operator(node, std::move(join));
  });
}

}  // namespace joinsim::planner
