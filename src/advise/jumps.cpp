#include "advise/jumps.h"

#include <algorithm>
#include <cmath>

namespace joinsim::advise {

std::vector<StageLoad> loads_of(const Trial& trial) {
  const double slots = std::max(1, trial.prediction.peak_executors) *
                       static_cast<double>(trial.prepared.scenario.conf.slots_per_executor());
  std::vector<StageLoad> loads;
  loads.reserve(trial.prediction.stages.size());
  for (const sim::StageResult& stage : trial.prediction.stages) {
    const bool spills_most = stage.spill_disk * 2 > std::max(stage.shuffle_read, stage.shuffle_write);
    const double spill = stage.spill_disk.value == 0 ? 0 : spills_most ? 2 : 1;
    // As if it had the slots to itself, so that it is not blamed for a stage that it waited behind.
    const double waves = std::ceil(stage.tasks / slots);
    const Seconds takes = std::max(stage.longest_task, stage.time.total() / std::max(stage.tasks, 1.0) * waves);
    loads.push_back({stage.name, takes, {spill, waves, stage.tasks}});
  }
  return loads;
}

std::optional<Flip::Load> cause_of_jump(const SweepPoint& from, const SweepPoint& to, double times) {
  constexpr double kSteady = 1.1;
  const bool is_comparable = from.outcome == sim::Outcome::Ok && to.outcome == sim::Outcome::Ok &&
                             from.plan == to.plan && from.stages.size() == to.stages.size();
  if (!is_comparable || std::abs(std::log(to.seconds / from.seconds)) <= std::abs(std::log(times)) + std::log(kSteady))
    return std::nullopt;
  std::optional<Flip::Load> cause;
  double largest = 0;
  for (std::size_t i = 0; i < from.stages.size(); ++i) {
    const StageLoad &before = from.stages[i], &after = to.stages[i];
    const auto trait = static_cast<std::size_t>(
        std::mismatch(before.traits.begin(), before.traits.end(), after.traits.begin()).first - before.traits.begin());
    const double change = std::abs((after.takes - before.takes).value);
    if (trait == before.traits.size() || change <= largest) continue;
    largest = change;
    cause = {before.name, i, static_cast<StageLoad::Trait>(trait), before.traits[trait]};
  }
  return cause;
}

Flip::Load load_at(const SweepPoint& point, Flip::Load load) {
  if (load.position < point.stages.size())
    load.amount = point.stages[load.position].traits[static_cast<std::size_t>(load.trait)];
  return load;
}

}  // namespace joinsim::advise
