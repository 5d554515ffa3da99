#pragma once

#include "sim/shuffle_stage.h"

namespace joinsim::bench {

/// The stage on SimGrid's CM02 model with no cross-traffic. SimGrid runs only once in a process.
Seconds on_simgrid(const sim::ShuffleStage& stage);

}  // namespace joinsim::bench
