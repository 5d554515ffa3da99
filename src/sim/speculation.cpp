#include "sim/speculation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/query.h"

namespace joinsim::sim {

/// When a running task earns a copy, or never.
std::optional<Seconds> Speculation::time_to_copy(const Attempt& attempt) const {
  if (attempt.stage == nullptr || !attempt.stage->speculation_limit || attempt.twin || attempt.is_speculative ||
      attempt.tasks > 1)
    return std::nullopt;
  // A task that is only large keeps up the stage's rate of records, and is given longer.
  const bool is_inefficient = !conf_.get(spark::kSpeculationEfficiencyEnabled) ||
                              attempt.slowdown * conf_.get(spark::kSpeculationProcessRateMultiplier) > 1;
  return attempt.start +
         *attempt.stage->speculation_limit * (is_inefficient ? 1 : conf_.get(spark::kSpeculationLongRunTaskFactor));
}

void Speculation::notice_free_slot() {
  const Seconds interval = conf_.get(spark::kSpeculationInterval);
  for (Stage* stage : active_) {
    if (stage->speculation_limit || stage->total < 2 ||
        stage->finished < std::max(1.0, std::floor(conf_.get(spark::kSpeculationQuantile) * stage->total)))
      continue;
    stage->speculation_limit = std::max(stage->median_duration() * conf_.get(spark::kSpeculationMultiplier),
                                        conf_.get(spark::kSpeculationMinTaskRuntime));
    look_at(cluster_.loop.now() + interval);
  }
  if (std::exchange(wants_slot_, false)) look_at(cluster_.loop.now() + interval);
}

void Speculation::look_at(Seconds time) {
  if (next_look_ && *next_look_ <= time) return;
  next_look_ = time;
  cluster_.loop.after(time - cluster_.loop.now(), [this, time] {
    if (next_look_ != time) return;
    next_look_.reset();
    copy_stragglers();
  });
}

void Speculation::copy_stragglers() {
  const Seconds interval = std::max(conf_.get(spark::kSpeculationInterval), cluster_.loop.now() * 1e-4);
  Executors& executors = cluster_.executors;
  for (std::size_t slot = 0; slot < executors.all_slots(); ++slot) {
    const auto due = time_to_copy(executors.attempt(slot));
    if (!due || executors.attempt(slot).stage->query->has_ended()) continue;
    if (*due > cluster_.loop.now()) {
      look_at(std::max(*due, cluster_.loop.now() + interval));
      continue;
    }
    const auto spare = executors.take_slot_away_from(executors.of_slot(slot).host);
    wants_slot_ |= !spare;
    if (!spare) continue;
    Attempt& copy = executors.attempt(*spare) = executors.attempt(slot);
    copy.is_speculative = true;
    copy.twin = slot;
    executors.attempt(slot).twin = spare;
    launch_(*spare);
  }
}

}  // namespace joinsim::sim
