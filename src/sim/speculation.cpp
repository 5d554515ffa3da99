#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/scheduler.h"

namespace joinsim::sim {

/// When a running task earns a copy (TaskSetManager), or never.
std::optional<Seconds> Scheduler::time_to_copy(const Attempt& attempt) const {
  if (attempt.stage == nullptr || !attempt.stage->speculation_limit || attempt.twin || attempt.is_speculative ||
      attempt.tasks > 1)
    return std::nullopt;
  // A task that is only large keeps up the stage's rate of records, and is given longer.
  const bool is_inefficient = !conf_.get(spark::kSpeculationEfficiencyEnabled) ||
                              attempt.slowdown * conf_.get(spark::kSpeculationProcessRateMultiplier) > 1;
  return attempt.start +
         *attempt.stage->speculation_limit * (is_inefficient ? 1 : conf_.get(spark::kSpeculationLongRunTaskFactor));
}

/// Looks once an interval, and sleeps for as long as no task can earn a copy.
void Scheduler::speculate() {
  const Seconds interval = conf_.get(spark::kSpeculationInterval);
  for (Stage* stage : active_) {
    if (stage->speculation_limit || stage->total < 2 ||
        stage->finished < std::max(1.0, std::floor(conf_.get(spark::kSpeculationQuantile) * stage->total)))
      continue;
    stage->speculation_limit = std::max(stage->median_duration() * conf_.get(spark::kSpeculationMultiplier),
                                        conf_.get(spark::kSpeculationMinTaskRuntime));
    look_for_stragglers_at(loop_.now() + interval);
  }
  if (std::exchange(wants_slot_for_copy_, false)) look_for_stragglers_at(loop_.now() + interval);
}

void Scheduler::look_for_stragglers_at(Seconds time) {
  if (next_speculation_ && *next_speculation_ <= time) return;
  next_speculation_ = time;
  loop_.after(time - loop_.now(), [this, time] {
    if (next_speculation_ != time) return;
    next_speculation_.reset();
    copy_stragglers();
  });
}

void Scheduler::copy_stragglers() {
  const Seconds interval = std::max(conf_.get(spark::kSpeculationInterval), loop_.now() * 1e-4);
  for (std::size_t slot = 0; slot < attempts_.size() && !loop_.is_stopped(); ++slot) {
    const auto due = time_to_copy(attempts_[slot]);
    if (!due) continue;
    if (*due > loop_.now()) {
      look_for_stragglers_at(std::max(*due, loop_.now() + interval));
      continue;
    }
    const auto spare = std::ranges::find_if(
        free_slots_, [&](std::size_t other) { return executor_of(other).host != executor_of(slot).host; });
    wants_slot_for_copy_ |= spare == free_slots_.end();
    if (spare == free_slots_.end()) continue;
    const std::size_t copy = *spare;
    free_slots_.erase(spare);
    attempts_[copy] = attempts_[slot];
    attempts_[copy].is_speculative = true;
    attempts_[copy].twin = slot;
    attempts_[slot].twin = copy;
    begin(copy);
  }
}

}  // namespace joinsim::sim
