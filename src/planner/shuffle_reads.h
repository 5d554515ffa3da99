#pragma once

#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/aqe_note.h"
#include "planner/stage_statistics.h"

// AQE's rules for how finished shuffles are read.
namespace joinsim::planner {

struct AdaptiveContext {
  const Conf& conf;
  const FinishedStages& stages;
  std::vector<AqeNote>& notes;
};

NodePtr split_skewed_joins(const NodePtr& plan, const AdaptiveContext& context);       // skew.cpp
NodePtr split_skewed_rebalances(const NodePtr& plan, const AdaptiveContext& context);  // skew.cpp
NodePtr coalesce_partitions(const NodePtr& plan, const AdaptiveContext& context);      // coalesce.cpp
NodePtr read_locally(const NodePtr& plan, const AdaptiveContext& context);             // local_read.cpp

/// Merges neighbours among `sizes` up to `target`, as ranges of reducers counted from `first` (ShufflePartitionsUtil).
std::vector<ReadSpec> coalesce_sizes(const std::vector<Bytes>& sizes, int first, Bytes target, Bytes least);

/// Cuts one reducer's blocks into runs of mappers of about `target` bytes.
std::vector<ReadSpec> split_by_mappers(int reducer, const std::vector<BlockRun>& blocks, Bytes target,
                                       double small_factor);

NodePtr reading(const NodePtr& stage, std::vector<ReadSpec> specs, ShuffleRead kind);

/// Like transform_up, but leaves what is inside stages alone.
NodePtr transform_above_stages(const NodePtr& plan, const Rule& rule);

}  // namespace joinsim::planner
