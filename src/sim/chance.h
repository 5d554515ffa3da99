#pragma once

#include "sim/cluster.h"

namespace joinsim::sim {

/// How many times longer than the mean the attempt takes, for no reason that a plan shows. The draws are spread evenly
/// over a stage's tasks, so that a stage has its usual tail and one more task changes little.
double luck_of(const Cluster& cluster, const Attempt& attempt);

/// How many times slower the scenario's stragglers make the attempt. A batch gets its tasks' mean.
double slowdown_of(const Cluster& cluster, const Host& host, const Attempt& attempt);

}  // namespace joinsim::sim
