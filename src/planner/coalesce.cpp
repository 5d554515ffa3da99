#include <cmath>
#include <map>
#include <numeric>

#include "planner/shuffle_reads.h"

// CoalesceShufflePartitions.
namespace joinsim::planner {
namespace {

/// Shuffles that must keep the same partitions. Each member is a stage, or a skew-split read of one.
struct CoalesceGroup {
  std::vector<NodePtr> members;
  bool feeds_loop = false;
};

const NodePtr& stage_of(const NodePtr& member) { return member->is<ShuffleRead>() ? member->child() : member; }

/// False if some input is not a shuffle that may be merged.
bool collect_aligned(const NodePtr& node, std::vector<NodePtr>& members) {
  if (!node->is<QueryStage, ShuffleRead>()) {
    return !node->children.empty() &&
           std::ranges::all_of(node->children, [&](const NodePtr& child) { return collect_aligned(child, members); });
  }
  const auto* exchange = stage_of(node)->child()->as<Exchange>();
  if (exchange == nullptr) return true;
  members.push_back(node);
  return exchange->origin != Exchange::Origin::RepartitionByCount &&
         exchange->partitioning.scheme != Partitioning::Scheme::Single;
}

void collect_groups(const NodePtr& node, bool feeds_loop, std::vector<CoalesceGroup>& groups) {
  const auto* join = node->as<Join>();
  const bool is_aligned = join != nullptr && (join->algorithm == JoinAlgorithm::SortMerge ||
                                              join->algorithm == JoinAlgorithm::ShuffledHash);
  if (is_aligned || node->is<QueryStage, ShuffleRead>()) {
    CoalesceGroup group{{}, feeds_loop};
    if (collect_aligned(node, group.members) && !group.members.empty()) groups.push_back(std::move(group));
    return;
  }
  const bool is_loop = join != nullptr && join->algorithm >= JoinAlgorithm::BroadcastNestedLoop;
  for (const auto& child : node->children) collect_groups(child, feeds_loop || is_loop, groups);
}

std::vector<Bytes> summed_sizes(const CoalesceGroup& group, const FinishedStages& stages) {
  std::vector<Bytes> sizes;
  for (const auto& member : group.members) {
    const auto& own = stages.of(*stage_of(member))->reducer_sizes;
    if (!sizes.empty() && sizes.size() != own.size()) return {};
    sizes.resize(own.size());
    std::ranges::transform(sizes, own, sizes.begin(), std::plus());
  }
  return sizes;
}

Bytes total_of(const std::vector<Bytes>& sizes) { return std::accumulate(sizes.begin(), sizes.end(), Bytes()); }

/// Split partitions stay as they are, and the runs between them are merged separately.
std::vector<ReadSpec> coalesce_around_splits(const std::vector<ReadSpec>& specs, const std::vector<Bytes>& sizes,
                                             Bytes target, Bytes least) {
  std::vector<ReadSpec> result;
  int run_start = 0;
  const auto merge_until = [&](int end) {
    if (end > run_start)
      std::ranges::copy(coalesce_sizes({sizes.begin() + run_start, sizes.begin() + end}, run_start, target, least),
                        std::back_inserter(result));
  };
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const int reducer = specs[i].first_reducer;
    if (reducer >= run_start && (i + 1 == specs.size() || specs[i + 1].first_reducer != reducer)) continue;
    merge_until(reducer);
    result.push_back(specs[i]);
    run_start = reducer + 1;
  }
  merge_until(static_cast<int>(sizes.size()));
  return result;
}

int least_partitions(const Conf& conf) {
  if (const auto fewest = conf.get(spark::kCoalesceMinPartitionNum)) return *fewest;
  return conf.get(spark::kCoalesceParallelismFirst) ? conf.default_parallelism() : 1;
}

}  // namespace

std::vector<ReadSpec> coalesce_sizes(const std::vector<Bytes>& sizes, int first, Bytes target, Bytes least) {
  std::vector<ReadSpec> ranges;
  Bytes open, previous;
  int start = first;
  const auto close = [&](int end, bool into_previous) {
    if (into_previous) {
      ranges.back().end_reducer = end;
    } else if (open.value > 0) {
      ranges.push_back({start, end});
    }
    previous = into_previous ? previous + open : open;
    start = end;
    open = {};
  };
  for (int i = 0; i < std::ssize(sizes); ++i) {
    if (first + i > start && open + sizes[i] > target) {
      if (open >= least) {
        close(first + i, false);
      } else if (previous.value > 0 && previous < sizes[i]) {
        close(first + i, true);
      }
    }
    open += sizes[i];
  }
  const int end = first + static_cast<int>(sizes.size());
  close(end, open < least && previous.value > 0);
  if (ranges.empty()) ranges.push_back({first, end});
  return ranges;
}

NodePtr coalesce_partitions(const NodePtr& plan, const AdaptiveContext& context) {
  const Conf& conf = context.conf;
  if (!conf.get(spark::kCoalesceEnabled)) return plan;
  std::vector<CoalesceGroup> groups;
  collect_groups(plan, false, groups);
  Bytes all_groups;
  for (const auto& group : groups) all_groups += total_of(summed_sizes(group, context.stages));

  std::map<NodePtr, NodePtr> replacements;
  for (const auto& group : groups) {
    const std::vector<Bytes> sizes = summed_sizes(group, context.stages);
    const auto is_split = [](const NodePtr& member) { return member->is<ShuffleRead>(); };
    if (sizes.empty() || std::ranges::any_of(group.members, is_split) != std::ranges::all_of(group.members, is_split))
      continue;
    const Bytes total = total_of(sizes);
    const double wanted =
        std::max(1.0, std::round(least_partitions(conf) * (all_groups.value > 0 ? total / all_groups : 1)));
    Bytes least = conf.get(spark::kCoalesceMinPartitionSize);
    Bytes advisory = stage_of(group.members[0])
                         ->child()
                         ->as<Exchange>()
                         ->advisory_size.value_or(conf.get(spark::kAdvisoryPartitionSize));
    if (group.feeds_loop && conf.version() != SparkVersion::V3_5) advisory = least;
    const Bytes target = std::max(least, std::min(advisory, Bytes(std::ceil(total.value / wanted))));
    for (const auto& member : group.members) {
      const auto* split = member->as<ShuffleRead>();
      auto specs = split != nullptr ? coalesce_around_splits(*split->specs, sizes, target, least)
                                    : coalesce_sizes(sizes, 0, target, least);
      const std::size_t before = split != nullptr ? split->specs->size() : sizes.size();
      if (specs.size() == before) continue;
      context.notes.emplace_back(aqe::PartitionsMerged{before, specs.size(), target});
      replacements[member] =
          reading(stage_of(member), std::move(specs), {.coalesced = true, .skewed = split != nullptr});
    }
  }
  return transform_above_stages(
      plan, [&](const NodePtr& node) { return replacements.contains(node) ? replacements[node] : node; });
}

}  // namespace joinsim::planner
