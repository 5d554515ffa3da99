#include "planner/join_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "plan/join_keys.h"
#include "plan/print.h"

namespace joinsim::planner {
namespace {

constexpr std::array kSides{Side::Left, Side::Right};

/// An ordered list of small conditions. The first that holds decides.
class JoinSelection {
 public:
  JoinSelection(const NodePtr& node, Estimator& estimator, const Conf& conf)
      : node_(node), join_(*node->as<Join>()), estimator_(estimator), conf_(conf), keys_(split_join_keys(*node)) {}

  Join select() {
    if (join_.is_subquery) {
      choose(JoinAlgorithm::BroadcastNestedLoop, Side::Right, "an uncorrelated subquery runs once, ahead of the query");
    } else if (keys_.left.empty()) {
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
    choose(JoinAlgorithm::SortMerge, {}, "the default for a join with equal keys");
  }

  void select_without_keys() {
    if (null_aware_anti()) return;
    for (const auto algorithm : {JoinAlgorithm::BroadcastHash, JoinAlgorithm::SortMerge, JoinAlgorithm::ShuffledHash}) {
      pass_over(algorithm, "the condition has no equality between the two sides");
    }
    if (broadcast_that_started(JoinAlgorithm::BroadcastNestedLoop) || hinted_loop() || hinted_product() ||
        loop_by_size())
      return;
    if (join_.type == JoinType::Inner) {
      choose(JoinAlgorithm::Cartesian, {}, "neither side is small enough to broadcast");
      return;
    }
    pass_over(JoinAlgorithm::Cartesian, "it handles only inner joins");
    choose(JoinAlgorithm::BroadcastNestedLoop, preferred_loop_side(),
           "nothing else can run this join, so Spark broadcasts a side of any size");
  }

  bool broadcast_that_started(JoinAlgorithm algorithm) {
    return std::ranges::any_of(kSides, [&](Side side) {
      const auto* planned = node_->child(side)->as<Planned>();
      return planned != nullptr && planned->physical->is<QueryStage>() && planned->physical->child()->is<Broadcast>() &&
             choose(algorithm, side, "its broadcast has started, and AQE never undoes one");
    });
  }

  bool hinted_hash(Strategy hint) {
    const bool is_broadcast = hint == Strategy::Broadcast;
    const auto side = smaller_of([&](Side s) {
      return hint_on(join_, s) == hint && (is_broadcast ? can_broadcast_side : can_hash_side)(join_.type, s);
    });
    return side && choose(is_broadcast ? JoinAlgorithm::BroadcastHash : JoinAlgorithm::ShuffledHash, side,
                          fmt::format("the {} hint on the {} side, which skips every size test", hint_name(hint),
                                      to_string(*side)));
  }

  bool hinted_merge() { return has_hint(Strategy::Merge) && choose(JoinAlgorithm::SortMerge, {}, "the MERGE hint"); }

  bool hinted_product() {
    return has_hint(Strategy::NestedLoop) && join_.type == JoinType::Inner &&
           choose(JoinAlgorithm::Cartesian, {}, "the SHUFFLE_REPLICATE_NL hint");
  }

  bool broadcast_by_size() {
    std::vector<std::string> obstacles;
    const auto side = smaller_of([&](Side s) {
      if (!can_broadcast_side(join_.type, s)) {
        obstacles.push_back(fmt::format("a {} join cannot broadcast its {} side", to_string(join_.type), to_string(s)));
      } else if (!estimator_.can_broadcast_by_size(node_->child(s))) {
        obstacles.push_back(against_threshold(s));
      } else if (hint_on(join_, s) == Strategy::NoBroadcastHash) {
        obstacles.push_back(
            fmt::format("most shuffle partitions are empty, so AQE will not broadcast the {} side", to_string(s)));
      } else {
        return true;
      }
      return false;
    });
    return side ? choose(JoinAlgorithm::BroadcastHash, side, against_threshold(*side))
                : pass_over(JoinAlgorithm::BroadcastHash, joined(obstacles, "; "));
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
    const std::string tests =
        fmt::format("is under the broadcast threshold x partitions ({}) and {} times smaller than the other",
                    format_estimate(std::max<Magnitude>(local_limit, 0)), factor);
    if (!side)
      return pass_over(JoinAlgorithm::ShuffledHash, prefers_merge ? "spark.sql.join.preferSortMergeJoin is true"
                                                                  : "no side that it may build " + tests);
    return choose(
        JoinAlgorithm::ShuffledHash, side,
        hint_on(join_, *side) == Strategy::PreferShuffleHash
            ? fmt::format("AQE found every {} partition under maxShuffledHashJoinLocalMapThreshold", to_string(*side))
            : fmt::format("the {} side {}", to_string(*side), tests));
  }

  bool null_aware_anti() {
    const auto keys = conf_.get(spark::kOptimizeNullAwareAntiJoin) ? null_aware_keys(*node_) : std::nullopt;
    if (!keys) return false;
    keys_ = *keys;
    join_.null_aware = true;
    return choose(JoinAlgorithm::BroadcastHash, Side::Right,
                  "NOT IN on one column broadcasts its subquery, whatever the size");
  }

  bool hinted_loop() {
    const auto side = loop_side([&](Side s) { return hint_on(join_, s) == Strategy::Broadcast; });
    return side && choose(JoinAlgorithm::BroadcastNestedLoop, side,
                          fmt::format("the BROADCAST hint on the {} side", to_string(*side)));
  }

  bool loop_by_size() {
    const auto side = loop_side([&](Side s) { return estimator_.can_broadcast_by_size(node_->child(s)); });
    if (side) return choose(JoinAlgorithm::BroadcastNestedLoop, side, against_threshold(*side));
    return join_.type == JoinType::Inner &&
           pass_over(JoinAlgorithm::BroadcastNestedLoop, against_threshold(smaller_side()));
  }

  void note_ignored_hints() {
    for (const Side side : kSides) {
      const auto hint = hint_on(join_, side);
      if (!hint || hint > Strategy::NestedLoop || follows(*hint) || (side == Side::Right && hint == join_.left_hint))
        continue;
      std::string why = "a hint of higher rank decides";
      if (join_.null_aware) {
        why = "NOT IN on one column always broadcasts its subquery";
      } else if (*hint == Strategy::NestedLoop && join_.type != JoinType::Inner) {
        why = "a cartesian product handles only inner joins";
      } else if (*hint != Strategy::NestedLoop && keys_.left.empty()) {
        why = "the condition has no equality between the two sides";
      } else if ((*hint == Strategy::Broadcast && !can_broadcast_side(join_.type, side)) ||
                 (*hint == Strategy::ShuffleHash && !can_hash_side(join_.type, side))) {
        why = fmt::format("a {} join cannot build {}", to_string(join_.type),
                          join_.left_hint == join_.right_hint ? "either side" : "its " + to_string(side) + " side");
      }
      join_.ignored_hints.push_back(
          fmt::format("Spark ignores the {} hint on join {}: {}", hint_name(*hint), join_.number, why));
    }
  }

  [[nodiscard]] bool follows(Strategy hint) const {
    if (hint == Strategy::Merge) return join_.algorithm == JoinAlgorithm::SortMerge;
    if (hint == Strategy::NestedLoop) return join_.algorithm == JoinAlgorithm::Cartesian;
    return join_.build && hint_on(join_, *join_.build) == hint &&
           (hint == Strategy::ShuffleHash) == (join_.algorithm == JoinAlgorithm::ShuffledHash);
  }

  bool choose(JoinAlgorithm algorithm, std::optional<Side> build, std::string why) {
    join_.algorithm = algorithm;
    join_.build = build;
    join_.reasons.push_back({algorithm, true, std::move(why)});
    if (algorithm <= JoinAlgorithm::ShuffledHash) {
      join_.left_keys = keys_.left;
      join_.right_keys = keys_.right;
      join_.condition = keys_.residual;
    }
    return true;
  }

  bool pass_over(JoinAlgorithm algorithm, std::string why) {
    join_.reasons.push_back({algorithm, false, std::move(why)});
    return false;
  }

  std::string against_threshold(Side side) {
    const NodePtr& child = node_->child(side);
    const Bytes threshold = estimator_.broadcast_threshold(child);
    if (threshold.value < 0) return fmt::format("the threshold for the {} side is -1", to_string(side));
    return fmt::format("the {} side is {} at {}, {} the threshold of {}", to_string(side),
                       estimator_.of(child).is_runtime ? "measured" : "estimated", format_estimate(size(side)),
                       estimator_.can_broadcast_by_size(child) ? "within" : "over", format_size(threshold));
  }

  [[nodiscard]] bool has_hint(Strategy hint) const { return join_.left_hint == hint || join_.right_hint == hint; }
  Magnitude size(Side side) { return estimator_.of(node_->child(side)).size; }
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
