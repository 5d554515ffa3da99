#include "advise/gain.h"

#include <algorithm>

namespace joinsim::advise {

Elapsed elapsed_of(const sim::Prediction& prediction, const model::CostModel& model) {
  constexpr auto kCold = static_cast<std::size_t>(model::Cost::ColdField);
  const double cold_field = model.costs[model::Cost::ColdField] * (1 + model.costs[model::Cost::Crowding]);
  // Stages that overlap share the slots, so each counts for what it would take alone.
  const double slots = std::max(1.0, prediction.core_time / std::max(prediction.seconds, Seconds(1e-9)));
  Elapsed alone;
  for (const sim::StageResult& stage : prediction.stages) {
    alone.by_activity[sim::Activity::Broadcast] += stage.driver_time;
    const Seconds work = stage.time.total();
    if (work.value == 0) continue;
    const double share = std::max(stage.longest_task / work, 1 / slots);
    alone.by_activity.add(stage.time, share);
    if (kCold < stage.work.size()) alone.in_cold_code += Seconds(stage.work[kCold] * cold_field * share);
  }
  const Seconds total = alone.by_activity.total();
  const double overlap = total > prediction.seconds ? prediction.seconds / total : 1;
  Elapsed elapsed{.in_cold_code = alone.in_cold_code * overlap};
  elapsed.by_activity.add(alone.by_activity, overlap);
  elapsed.by_activity[sim::Activity::Scheduling] += prediction.seconds - elapsed.by_activity.total();
  return elapsed;
}

Seconds doubted_time(const Elapsed& before, const Elapsed& after, double error) {
  // Two mean errors hold about nine misses in ten.
  const double factor = 1 + 2 * error;
  sim::TimeByActivity spent = after.by_activity;
  // The price of cold code is an average, and ten times too high for some plans, so a saving there does not count.
  if (error > 0) spent[sim::Activity::Scheduling] += std::max(Seconds(), before.in_cold_code - after.in_cold_code);
  Seconds time = spent.total();
  for (const sim::Activity activity : sim::kActivities) {
    const Seconds added = spent[activity] - before.by_activity[activity];
    time += added * ((added.value > 0 ? factor : 1 / factor) - 1);
  }
  return time;
}

Seconds doubted_time(const sim::Prediction& before, const sim::Prediction& after, const model::CostModel& model) {
  return doubted_time(elapsed_of(before, model), elapsed_of(after, model), model.error);
}

}  // namespace joinsim::advise
