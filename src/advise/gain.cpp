#include "advise/gain.h"

#include <algorithm>

namespace joinsim::advise {

sim::TimeByActivity elapsed_by_activity(const sim::Prediction& prediction) {
  // Stages that overlap share the slots, so each counts for what it would take alone.
  const double slots = std::max(1.0, prediction.core_time / std::max(prediction.seconds, Seconds(1e-9)));
  sim::TimeByActivity alone;
  for (const sim::StageResult& stage : prediction.stages) {
    const Seconds work = stage.time.total();
    if (work.value > 0) alone.add(stage.time, std::max(stage.longest_task / work, 1 / slots));
    alone[sim::Activity::Broadcast] += stage.driver_time;
  }
  sim::TimeByActivity elapsed;
  elapsed.add(alone, alone.total() > prediction.seconds ? prediction.seconds / alone.total() : 1);
  elapsed[sim::Activity::Scheduling] += prediction.seconds - elapsed.total();
  return elapsed;
}

Seconds doubted_time(const sim::TimeByActivity& before, const sim::TimeByActivity& after, double error) {
  // Two mean errors hold about nine misses in ten.
  const double factor = 1 + 2 * error;
  Seconds time = after.total();
  for (const sim::Activity activity : sim::kActivities) {
    const Seconds added = after[activity] - before[activity];
    time += added * ((added.value > 0 ? factor : 1 / factor) - 1);
  }
  return time;
}

}  // namespace joinsim::advise
