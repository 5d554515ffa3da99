#pragma once

#include "model/cost_model.h"

namespace joinsim::sim {

/// The running tasks, and the processors of all the hosts that they run on.
struct CpuLoad {
  double tasks = 0;
  double computing = 0;  // how many of them would be on a CPU at a time, if each had a core to itself
  double vcpus = 0;
  int threads_per_core = 1;
};

/// How many times longer those tasks take than each would alone. They share cores once there are more of them than
/// cores, and collectors, compilers and the network stack take their part as the spare CPUs run out.
double stretch_under(const CpuLoad& load, const model::CostModel& model);

}  // namespace joinsim::sim
