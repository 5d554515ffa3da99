#include "sim/cpu_sharing.h"

#include <algorithm>

namespace joinsim::sim {

double stretch_under(const CpuLoad& load, const model::CostModel& model) {
  constexpr int kRounds = 8;
  if (!(load.tasks > 0) || !(load.vcpus > 1e-9)) return 1;
  const double busy = std::clamp(load.computing / load.tasks, 0.0, 1.0), cores = load.vcpus / load.threads_per_core;
  double sharing = 1;
  // Tasks that slow each other down spend more of their time on a CPU, which slows them further.
  for (int round = 0; round < kRounds && load.computing > cores; ++round) {
    const double on_cpu = load.tasks * busy * sharing / (busy * sharing + 1 - busy);
    sharing = on_cpu / (cores + model.scaling.second_thread * (std::min(on_cpu, load.vcpus) - cores));
  }
  const double others = load.vcpus > 1 ? std::clamp((load.computing - 1) / (load.vcpus - 1), 0.0, 1.0) : 0;
  return busy * sharing * (1 + model.costs[model::Cost::Crowding] * others) + 1 - busy;
}

}  // namespace joinsim::sim
