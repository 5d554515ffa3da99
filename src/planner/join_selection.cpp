#include "planner/join_selection.h"

#include <algorithm>
#include <array>

#include "plan/join_keys.h"

namespace joinsim::planner {
namespace {

constexpr std::array kSides{Side::Left, Side::Right};

bool joins_on_keys(JoinAlgorithm algorithm) {
  switch (algorithm) {
    case JoinAlgorithm::BroadcastHash:
    case JoinAlgorithm::SortMerge:
    case JoinAlgorithm::ShuffledHash: return true;
    case JoinAlgorithm::BroadcastNestedLoop:
    case JoinAlgorithm::Cartesian: break;
  }
  return false;
}

/// An ordered list of small conditions. The first that holds decides.
class JoinSelection {
 public:
  JoinSelection(const NodePtr& node, Estimator& estimator, const Conf& conf)
      : node_(node), join_(*node->as<Join>()), estimator_(estimator), conf_(conf), keys_(split_join_keys(*node)) {}

  Join select() {
    if (keys_.left.empty()) {
      select_without_keys();
    } else {
      select_with_keys();
    }
    note_ignored_hints();
    return std::move(join_);
  }

 private:
  void select_with_keys() {
    if (broadcast_that_started(JoinAlgorithm::BroadcastHash) || hinted_hash(Strategy::Broadcast) || hinted_merge() ||
        hinted_hash(Strategy::ShuffleHash) || hinted_product() || broadcast_by_size() || shuffled_hash_by_size()) {
      return;
    }
    if (join_.is_single) {
      pass_over(JoinAlgorithm::SortMerge, reason::SingleJoin{});
      choose(JoinAlgorithm::BroadcastNestedLoop, Side::Right, reason::LastResort{});
      return;
    }
    choose(JoinAlgorithm::SortMerge, {}, reason::DefaultWithKeys{});
  }

  void select_without_keys() {
    if (null_aware_anti()) return;
    for (const auto algorithm : {JoinAlgorithm::BroadcastHash, JoinAlgorithm::SortMerge, JoinAlgorithm::ShuffledHash}) {
      pass_over(algorithm, reason::NoEquality{});
    }
    if (broadcast_that_started(JoinAlgorithm::BroadcastNestedLoop) || hinted_loop() || hinted_product() ||
        loop_by_size())
      return;
    if (join_.type == JoinType::Inner) {
      choose(JoinAlgorithm::Cartesian, {}, reason::NoSideIsSmall{});
      return;
    }
    pass_over(JoinAlgorithm::Cartesian, reason::OnlyInnerJoins{});
    choose(JoinAlgorithm::BroadcastNestedLoop, preferred_loop_side(), reason::LastResort{});
  }

  bool broadcast_that_started(JoinAlgorithm algorithm) {
    return std::ranges::any_of(kSides, [&](Side side) {
      const auto* planned = node_->child(side)->as<Planned>();
      return planned != nullptr && planned->physical->is<QueryStage>() && planned->physical->child()->is<Broadcast>() &&
             choose(algorithm, side, reason::BroadcastStarted{});
    });
  }

  bool hinted_hash(Strategy hint) {
    const bool is_broadcast = hint == Strategy::Broadcast;
    const auto side = smaller_of([&](Side s) {
      return hint_on(join_, s) == hint && (is_broadcast ? can_broadcast_side : can_hash_side)(join_.type, s);
    });
    return side && choose(is_broadcast ? JoinAlgorithm::BroadcastHash : JoinAlgorithm::ShuffledHash, side,
                          reason::Hinted{hint, side});
  }

  bool hinted_merge() {
    return has_hint(Strategy::Merge) && !join_.is_single &&
           choose(JoinAlgorithm::SortMerge, {}, reason::Hinted{Strategy::Merge});
  }

  bool hinted_product() {
    return has_hint(Strategy::NestedLoop) && join_.type == JoinType::Inner &&
           choose(JoinAlgorithm::Cartesian, {}, reason::Hinted{Strategy::NestedLoop});
  }

  bool broadcast_by_size() {
    reason::NoSideToBroadcast refusal;
    const auto side = smaller_of([&](Side s) {
      if (!can_broadcast_side(join_.type, s)) {
        refusal.obstacles.emplace_back(reason::CannotBuild{join_.type, s});
      } else if (!is_small(s)) {
        refusal.obstacles.emplace_back(against_threshold(s));
      } else if (join_.counts_matches && s == Side::Left) {
        refusal.obstacles.emplace_back(reason::MergeTarget{});
      } else if (hint_on(join_, s) == Strategy::NoBroadcastHash) {
        refusal.obstacles.emplace_back(reason::MostlyEmpty{s});
      } else {
        return true;
      }
      return false;
    });
    return side ? choose(JoinAlgorithm::BroadcastHash, side, against_threshold(*side))
                : pass_over(JoinAlgorithm::BroadcastHash, std::move(refusal));
  }

  bool shuffled_hash_by_size() {
    const bool prefers_merge = conf_.get(spark::kPreferSortMergeJoin);
    const Magnitude local_limit = conf_.get(spark::kBroadcastThreshold).value * shuffle_partitions(conf_);
    const double factor = conf_.get(spark::kShuffledHashJoinFactor);
    const auto side = smaller_of([&](Side s) {
      return can_hash_side(join_.type, s) &&
             (hint_on(join_, s) == Strategy::PreferShuffleHash ||
              (!prefers_merge && size(s) < local_limit && size(s) * factor <= size(opposite(s))));
    });
    if (!side && prefers_merge) return pass_over(JoinAlgorithm::ShuffledHash, reason::PrefersMerge{});
    const reason::AgainstHashLimits tests{side, std::max<Magnitude>(local_limit, 0), factor};
    if (!side) return pass_over(JoinAlgorithm::ShuffledHash, tests);
    if (hint_on(join_, *side) != Strategy::PreferShuffleHash) return choose(JoinAlgorithm::ShuffledHash, side, tests);
    return choose(JoinAlgorithm::ShuffledHash, side, reason::SmallPartitions{*side});
  }

  bool null_aware_anti() {
    const auto keys = conf_.get(spark::kOptimizeNullAwareAntiJoin) ? null_aware_keys(*node_) : std::nullopt;
    if (!keys) return false;
    keys_ = *keys;
    join_.null_aware = true;
    return choose(JoinAlgorithm::BroadcastHash, Side::Right, reason::NotInOneColumn{});
  }

  bool hinted_loop() {
    const auto side = loop_side([&](Side s) { return hint_on(join_, s) == Strategy::Broadcast; });
    return side && choose(JoinAlgorithm::BroadcastNestedLoop, side, reason::Hinted{Strategy::Broadcast, side});
  }

  bool loop_by_size() {
    const auto side = loop_side([&](Side s) { return is_small(s); });
    if (side) return choose(JoinAlgorithm::BroadcastNestedLoop, side, against_threshold(*side));
    return join_.type == JoinType::Inner &&
           pass_over(JoinAlgorithm::BroadcastNestedLoop, against_threshold(smaller_side()));
  }

  void note_ignored_hints() {
    for (const Side side : kSides) {
      const auto hint = hint_on(join_, side);
      const bool is_repeated = side == Side::Right && hint == join_.left_hint;
      if (hint && !is_repeated && ignores(*hint))
        join_.ignored_hints.push_back({join_.number, *hint, why_ignored(*hint, side)});
    }
  }

  [[nodiscard]] bool ignores(Strategy hint) const {
    const bool builds_hinted_side = join_.build && hint_on(join_, *join_.build) == hint;
    switch (hint) {
      case Strategy::Merge: return join_.algorithm != JoinAlgorithm::SortMerge;
      case Strategy::NestedLoop: return join_.algorithm != JoinAlgorithm::Cartesian;
      case Strategy::Broadcast: return !builds_hinted_side || join_.algorithm == JoinAlgorithm::ShuffledHash;
      case Strategy::ShuffleHash: return !builds_hinted_side || join_.algorithm != JoinAlgorithm::ShuffledHash;
      case Strategy::NoBroadcastHash:
      case Strategy::PreferShuffleHash: break;  // AQE's own, which no user asked for
    }
    return false;
  }

  [[nodiscard]] IgnoredHint::Why why_ignored(Strategy hint, Side side) const {
    if (join_.null_aware) return reason::NotInOneColumn{};
    if (join_.is_single && hint == Strategy::Merge) return reason::SingleJoin{};
    if (hint == Strategy::NestedLoop && join_.type != JoinType::Inner) return reason::OnlyInnerJoins{};
    if (hint != Strategy::NestedLoop && keys_.left.empty()) return reason::NoEquality{};
    if ((hint == Strategy::Broadcast && !can_broadcast_side(join_.type, side)) ||
        (hint == Strategy::ShuffleHash && !can_hash_side(join_.type, side))) {
      return reason::CannotBuild{join_.type, join_.left_hint == join_.right_hint ? std::nullopt : std::optional(side)};
    }
    return reason::Outranked{};
  }

  bool choose(JoinAlgorithm algorithm, std::optional<Side> build, Reason::Why why) {
    join_.algorithm = algorithm;
    join_.build = build;
    join_.reasons.push_back({algorithm, true, std::move(why)});
    if (joins_on_keys(algorithm)) {
      join_.left_keys = keys_.left;
      join_.right_keys = keys_.right;
      join_.condition = keys_.residual;
    }
    return true;
  }

  bool pass_over(JoinAlgorithm algorithm, Reason::Why why) {
    join_.reasons.push_back({algorithm, false, std::move(why)});
    return false;
  }

  reason::AgainstThreshold against_threshold(Side side) {
    const NodePtr& child = node_->child(side);
    return {side, size(side), estimator_.broadcast_threshold(child), estimator_.of(child).is_runtime, is_small(side)};
  }

  [[nodiscard]] bool has_hint(Strategy hint) const { return join_.left_hint == hint || join_.right_hint == hint; }
  Magnitude size(Side side) {
    const Belief& belief = join_.beliefs[position_of(side)];
    const Estimate& estimate = estimator_.of(node_->child(side));
    return estimate.size == belief.expected && !estimate.is_runtime ? belief.believed : estimate.size;
  }
  bool is_small(Side side) { return size(side) <= estimator_.broadcast_threshold(node_->child(side)).value; }
  Side smaller_side() { return size(Side::Right) <= size(Side::Left) ? Side::Right : Side::Left; }

  Side preferred_loop_side() {
    if (join_.type == JoinType::Inner || join_.type == JoinType::FullOuter) return smaller_side();
    return join_.type == JoinType::RightOuter ? Side::Left : Side::Right;
  }

  template <typename Test>
  static std::optional<Side> side_that(Test qualifies, Side if_both) {
    const bool left = qualifies(Side::Left);
    const bool right = qualifies(Side::Right);
    if (left == right) return left ? std::optional(if_both) : std::nullopt;
    return left ? Side::Left : Side::Right;
  }
  template <typename Test>
  std::optional<Side> smaller_of(Test qualifies) {
    return side_that(qualifies, smaller_side());
  }
  template <typename Test>
  std::optional<Side> loop_side(Test qualifies) {
    if (join_.is_single) return qualifies(Side::Right) ? std::optional(Side::Right) : std::nullopt;
    return side_that(qualifies, preferred_loop_side());
  }

  const NodePtr& node_;
  Join join_;
  Estimator& estimator_;
  const Conf& conf_;
  JoinKeys keys_;
};

}  // namespace

Join select_join(const NodePtr& logical, Estimator& estimator, const Conf& conf) {
  return JoinSelection(logical, estimator, conf).select();
}

int shuffle_partitions(const Conf& conf) {
  const bool starts_high = conf.get(spark::kAdaptiveEnabled) && conf.get(spark::kCoalesceEnabled);
  return conf.get(starts_high ? spark::kInitialPartitionNum : spark::kShufflePartitions);
}

}  // namespace joinsim::planner
