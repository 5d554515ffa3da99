#include <algorithm>

#include "planner/shuffle_reads.h"

// OptimizeShuffleWithLocalRead: a shuffle whose partitioning nobody needs any more is read mapper by mapper.
namespace joinsim::planner {
namespace {

/// Where part `index` of `parts` begins, when `total` things are divided as evenly as they can be.
int part_start(int total, int parts, int index) { return index * (total / parts) + std::min(index, total % parts); }

NodePtr as_local_read(const NodePtr& node, const AdaptiveContext& context) {
  const auto* read = node->as<ShuffleRead>();
  const NodePtr& stage = read != nullptr ? node->child() : node;
  const StageStatistics* statistics = context.stages.of_shuffle(*stage);
  if (statistics == nullptr || statistics->mappers == 0) return node;
  const Exchange& exchange = *stage->child()->as<Exchange>();
  if (exchange.origin != Exchange::Origin::EnsureRequirements ||
      exchange.partitioning.scheme == Partitioning::Scheme::Single)
    return node;
  const int mappers = statistics->mappers, reducers = exchange.partitioning.count;
  const int tasks = read != nullptr ? static_cast<int>(read->specs->size()) : reducers;
  const int mapper_runs = std::min(tasks, mappers), reducer_runs = std::max(1, tasks / mappers);
  std::vector<ReadSpec> specs;
  for (int m = 0; m < mapper_runs; ++m) {
    for (int r = 0; r < reducer_runs; ++r) {
      specs.push_back({part_start(reducers, reducer_runs, r), part_start(reducers, reducer_runs, r + 1),
                       part_start(mappers, mapper_runs, m), part_start(mappers, mapper_runs, m + 1)});
    }
  }
  return reading(stage, std::move(specs), {.local = true});
}

}  // namespace

NodePtr read_locally(const NodePtr& plan, const AdaptiveContext& context) {
  if (!context.conf.get(spark::kLocalShuffleReaderEnabled)) return plan;
  if (plan->is<QueryStage, ShuffleRead>()) return as_local_read(plan, context);
  return transform_above_stages(plan, [&](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || join->algorithm != JoinAlgorithm::BroadcastHash) return node;
    return map_children(node, [&](const NodePtr& child) {
      return child == node->child(*join->build) ? child : as_local_read(child, context);
    });
  });
}

}  // namespace joinsim::planner
