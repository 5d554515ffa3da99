#pragma once

#include <vector>

#include "sim/stage_graph.h"

namespace joinsim::sim {

/// Forgets the shuffle files that these executors wrote, and has those that are still needed written again, with
/// whatever lost files that takes (DAGScheduler). A running stage gets the tasks back. For each one that has ended,
/// this returns a new stage to submit, which its readers wait for.
std::vector<Stage*> make_up_for(const std::vector<std::size_t>& executors, StageGraph& graph, double slots);

}  // namespace joinsim::sim
