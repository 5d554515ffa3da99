#include <algorithm>
#include <array>
#include <cmath>

#include "planner/physical.h"
#include "planner/shuffle_reads.h"

// OptimizeSkewedJoin and OptimizeSkewInRebalancePartitions.
namespace joinsim::planner {
namespace {

constexpr double kMergedFactor = 1.2, kSmallFactor = 0.2;  // ShufflePartitionsUtil
constexpr double kMostSplitTasks = 5e6;

Bytes median_size(std::vector<Bytes> sizes) {
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
  std::nth_element(sizes.begin(), middle, sizes.end());
  const Bytes lower = sizes.size() % 2 == 0 ? *std::max_element(sizes.begin(), middle) : *middle;
  return Bytes(std::max(1.0, std::floor((lower + *middle).value / 2)));
}

/// One side of a join: which of its partitions count as skewed, and into what each is cut.
class SkewedSide {
 public:
  SkewedSide(const StageStatistics& statistics, bool can_split, const Conf& conf)
      : statistics_(statistics), can_split_(can_split) {
    median_ = median_size(statistics.reducer_sizes);
    by_factor_ = median_ * conf.get(spark::kSkewedPartitionFactor);
    threshold_ = std::max(conf.get(spark::kSkewedPartitionThreshold), by_factor_);
    Bytes total;
    double count = 0;
    for (const Bytes size : statistics.reducer_sizes) {
      total += size <= threshold_ ? size : Bytes();
      count += size <= threshold_ ? 1 : 0;
    }
    target_ = std::max(conf.get(spark::kAdvisoryPartitionSize), total / std::max(count, 1.0));
  }

  [[nodiscard]] std::vector<ReadSpec> pieces(int reducer) const {
    if (!can_split_ || statistics_.reducer_sizes[reducer] <= threshold_) return {{reducer, reducer + 1}};
    return split_by_mappers(reducer, statistics_.blocks(reducer), target_, kSmallFactor);
  }

  /// Why the largest partition stays whole, or nothing if it does not stand out.
  [[nodiscard]] std::optional<aqe::SkewLeftWhole> obstacle(const Join& join, Side side) const {
    using Note = aqe::SkewLeftWhole;
    const Bytes largest = std::ranges::max(statistics_.reducer_sizes);
    if (largest <= by_factor_ || largest < MiB) return std::nullopt;
    Note note{join.number, side, largest, median_, Note::OnePiece{}};
    if (!can_split_) {
      note.why = Note::WrongSide{join.type};
    } else if (largest <= threshold_) {
      note.why = Note::UnderThreshold{threshold_};
    }
    return note;
  }

 private:
  const StageStatistics& statistics_;
  bool can_split_;
  Bytes median_, by_factor_, threshold_, target_;
};

/// The stage that a join reads directly, apart from a merge join's Sort.
NodePtr direct_stage(const Join& join, const NodePtr& child) {
  const bool is_sorted = join.algorithm == JoinAlgorithm::SortMerge;
  const NodePtr& input = is_sorted && child->is<Sort>() ? child->child() : child;
  const auto* exchange = input->is<QueryStage>() ? input->child()->as<Exchange>() : nullptr;
  return exchange != nullptr && exchange->origin == Exchange::Origin::EnsureRequirements ? input : nullptr;
}

NodePtr split_join(const NodePtr& node, const AdaptiveContext& context, std::vector<aqe::SkewSplit>& done) {
  const auto* join = node->as<Join>();
  if (join == nullptr ||
      (join->algorithm != JoinAlgorithm::SortMerge && join->algorithm != JoinAlgorithm::ShuffledHash))
    return node;
  const std::array stages{direct_stage(*join, node->children[0]), direct_stage(*join, node->children[1])};
  if (!std::ranges::all_of(stages, [&](const NodePtr& stage) { return stage && context.stages.of(*stage) != nullptr; }))
    return node;
  const JoinType type = join->type;
  const SkewedSide left(*context.stages.of(*stages[0]), !preserves(type, Side::Right) && type != JoinType::Existence,
                        context.conf);
  const SkewedSide right(*context.stages.of(*stages[1]), type == JoinType::Inner || type == JoinType::RightOuter,
                         context.conf);

  const int reducers = stages[0]->child()->as<Exchange>()->partitioning.count;
  std::array<std::vector<ReadSpec>, 2> specs;
  int skewed = 0;
  for (int reducer = 0; reducer < reducers; ++reducer) {
    const auto left_pieces = left.pieces(reducer), right_pieces = right.pieces(reducer);
    const double tasks = static_cast<double>(left_pieces.size()) * static_cast<double>(right_pieces.size());
    if (tasks + static_cast<double>(specs[0].size()) > kMostSplitTasks) {
      context.notes.emplace_back(aqe::SplitTooFine{join->number, kMostSplitTasks});
      return node;
    }
    skewed += tasks > 1 ? 1 : 0;
    for (const auto& a : left_pieces) {
      specs[0].insert(specs[0].end(), right_pieces.size(), a);
      specs[1].insert(specs[1].end(), right_pieces.begin(), right_pieces.end());
    }
  }
  if (skewed == 0) {
    for (const auto& obstacle : {left.obstacle(*join, Side::Left), right.obstacle(*join, Side::Right)}) {
      if (obstacle) context.notes.emplace_back(*obstacle);
    }
    return node;
  }
  done.push_back({join->number, skewed, specs[0].size() - static_cast<std::size_t>(reducers - skewed)});
  std::vector<NodePtr> children = node->children;
  for (const int side : {0, 1}) {
    const NodePtr read = reading(stages[side], std::move(specs[side]), {.skewed = true});
    children[side] = children[side]->is<Sort>() ? with_children(children[side], {read}) : read;
  }
  Join split = *join;
  split.skew = true;
  return make_node(std::move(split), std::move(children), node->logical);
}

}  // namespace

std::vector<ReadSpec> split_by_mappers(int reducer, const std::vector<BlockRun>& blocks, Bytes target,
                                       double small_factor) {
  std::vector<ReadSpec> pieces;
  Bytes open, previous;
  int first = 0, next = 0;
  const auto close = [&] {
    const bool merges = !pieces.empty() &&
                        (open + previous < target * kMergedFactor || std::min(open, previous) < target * small_factor);
    if (!merges) pieces.push_back({reducer, reducer + 1, first});
    pieces.back().end_mapper = first = next;
    previous = merges ? previous + open : open;
    open = {};
  };
  for (const auto& run : blocks) {
    for (int left = run.mappers; left > 0;) {
      if (next > first && open + run.size > target) close();
      const double room = run.size.value > 0 ? std::floor((target - open) / run.size) : left;
      const int taken = static_cast<int>(std::clamp<double>(room, 1, left));
      open += run.size * taken;
      next += taken;
      left -= taken;
    }
  }
  close();
  return pieces.size() > 1 ? pieces : std::vector<ReadSpec>{{reducer, reducer + 1}};
}

NodePtr split_skewed_joins(const NodePtr& plan, const AdaptiveContext& context) {
  if (!context.conf.get(spark::kSkewJoinEnabled)) return plan;
  std::vector<aqe::SkewSplit> done;
  NodePtr split = transform_above_stages(plan, [&](const NodePtr& node) { return split_join(node, context, done); });
  if (split == plan) return plan;
  if (!meets_requirements(split, context.conf)) {
    if (!context.conf.get(spark::kForceOptimizeSkewedJoin)) {
      context.notes.emplace_back(aqe::SplitNeedsShuffle{done[0].join});
      return plan;
    }
    split = ensure_requirements(split, context.conf);
  }
  context.notes.insert(context.notes.end(), done.begin(), done.end());
  return split;
}

NodePtr split_skewed_rebalances(const NodePtr& plan, const AdaptiveContext& context) {
  if (!context.conf.get(spark::kRebalanceSkewEnabled)) return plan;
  return transform_above_stages(plan, [&](const NodePtr& node) {
    const StageStatistics* statistics = context.stages.of_shuffle(*node);
    if (statistics == nullptr || node->child()->as<Exchange>()->origin != Exchange::Origin::Rebalance) return node;
    const Bytes target =
        node->child()->as<Exchange>()->advisory_size.value_or(context.conf.get(spark::kAdvisoryPartitionSize));
    const double small_factor = context.conf.get(spark::kRebalanceSmallPartitionFactor);
    std::vector<ReadSpec> specs;
    for (int reducer = 0; reducer < std::ssize(statistics->reducer_sizes); ++reducer) {
      const bool is_large = statistics->reducer_sizes[reducer] > target;
      std::ranges::copy(split_by_mappers(reducer, is_large ? statistics->blocks(reducer) : std::vector<BlockRun>(),
                                         target, small_factor),
                        std::back_inserter(specs));
    }
    return specs.size() == statistics->reducer_sizes.size() ? node : reading(node, std::move(specs), {.skewed = true});
  });
}

}  // namespace joinsim::planner
