#pragma once

#include "sim/cluster.h"
#include "sim/task_runner.h"

// Writes what became of a slot's attempt into its stage's results and its query's timeline.
namespace joinsim::sim {

/// Also leaves its shuffle output on the executor's host.
void record_success(Cluster& cluster, std::size_t slot, const Waits& waits);

/// Of an attempt that failed, or whose twin finished first.
void record_loss(Cluster& cluster, std::size_t slot);

}  // namespace joinsim::sim
