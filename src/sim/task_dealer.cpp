#include "sim/task_dealer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/query.h"

namespace joinsim::sim {

/// Batches shrink as the stage nears its end, so that its last waves are always single tasks.
double TaskDealer::batch_size(const Stage& stage) const {
  constexpr double kAlwaysSingle = 20'000, kBatchesPerSlot = 8;
  const double slots = cluster_.executors.live_slots();
  const bool is_even =
      cluster_.options.batching == Batching::EvenStages && stage.total <= kAlwaysSingle && worst_slowdown_ == 1;
  if ((cluster_.options.batching == Batching::Always || is_even) && !allocation_)
    return std::ceil(stage.total / slots / 2);
  if (cluster_.options.batching == Batching::Never || stage.total <= kAlwaysSingle) return 1;
  const double most = stage.pending() / (kBatchesPerSlot * worst_slowdown_ * slots);
  const bool is_growing = cluster_.executors.restarting() > 0 || (allocation_ && allocation_->is_growing());
  const double while_growing = is_growing ? std::max(1.0, stage.finished / (64 * slots)) : most;
  return most < 2 ? 1 : std::exp2(std::floor(std::log2(std::min(most, while_growing))));
}

/// A batch books its disk space as it starts, so it stays small enough for a disk to fill at about the right time.
double TaskDealer::tasks_within_disk(const TaskDemand& each) const {
  constexpr double kBatchesToFill = 16;
  const double slots = cluster_.executors.slots_per_host();
  return std::ceil(cluster_.hardware.disk_space / (kBatchesToFill * slots) / std::max(each.shuffle_write, Bytes(1)));
}

void TaskDealer::deal(Stage& stage, Attempt& attempt) {
  attempt.stage = &stage;
  attempt.tasks = attempt.most_shuffle_rows = 0;
  attempt.spill_on_disk = {};
  attempt.is_speculative = false;
  if (!stage.retries.empty()) {
    attempt.task = stage.retries.front();
    stage.retries.pop_front();
    add_tasks(attempt, attempt.task.run, attempt.task.tasks);
    if (attempt.task.doom) attempt.demand.shortage = attempt.task.doom;
    return;
  }
  attempt.task = {stage.next_run, stage.launched};
  const TaskCounts& counts = *stage.step->layout.counts;
  const auto& shares = *stage.step->shares;
  const auto stands_out = [&](std::size_t run) { return shares[run] * stage.total > 4; };
  for (double wanted = batch_size(stage); wanted > 0 && stage.launched < stage.total;) {
    const std::size_t run = stage.next_run;
    if (stands_out(run) && attempt.tasks > 0) break;
    if (attempt.tasks == 0 && wanted > 1) wanted = std::min(wanted, tasks_within_disk(demand_of(attempt, run)));
    const double taken =
        std::min(stands_out(run) && counts[run] == 1 ? 1 : wanted, counts[run] - stage.launched_of_run);
    add_tasks(attempt, run, taken);
    stage.launched += taken;
    wanted = stands_out(run) || attempt.demand.shortage ? 0 : wanted - taken;
    if ((stage.launched_of_run += taken) < counts[run]) continue;
    stage.launched_of_run = 0;
    ++stage.next_run;
  }
}

/// Spark divides execution memory by the number of running tasks. One that outlasts the others has it all.
double TaskDealer::tasks_sharing_memory(const Attempt& attempt, std::size_t run) const {
  const Stage& stage = *attempt.stage;
  const auto slots = static_cast<double>(cluster_.executors.slots_each());
  const int alive = cluster_.executors.alive();
  const double share = (*stage.step->shares)[run];
  const double others_per_slot = (1 - share) / std::max(1.0, std::min(stage.total, slots * alive) - 1);
  if (share > 2 * others_per_slot) return 1;
  return std::clamp(std::ceil(stage.total / alive), 1.0, slots);
}

/// Like tasks are priced once. The first pricing of a run also books the work of all its tasks.
const TaskDemand& TaskDealer::demand_of(const Attempt& attempt, std::size_t run) {
  Stage& stage = *attempt.stage;
  const Bytes share = stage.execution_memory / tasks_sharing_memory(attempt, run);
  if (stage.priced_run == run && stage.priced_share == share) return stage.priced;
  const bool is_new = std::exchange(stage.booked_runs, std::max(stage.booked_runs, run + 1)) <= run;
  stage.priced_run = run;
  stage.priced_share = share;
  stage.priced.clear();
  TaskState task({cluster_.model, stage.work, is_new ? (*stage.step->layout.counts)[run] : 0}, stage.priced, share,
                 cluster_.pool.page);
  task.meter.add(model::Cost::Task, 1);
  task.charge(Activity::Scheduling);
  stage.step->price(run, task);
  stage.query->limits.note_memory(stage.priced, share);
  return stage.priced;
}

void TaskDealer::add_tasks(Attempt& attempt, std::size_t run, double tasks) {
  const TaskDemand& demand = demand_of(attempt, run);
  if (demand.shortage) attempt.task.run = run;
  attempt.most_shuffle_rows = std::max(attempt.most_shuffle_rows, demand.shuffle_rows);
  attempt.spill_on_disk = std::max(attempt.spill_on_disk, demand.spill_disk);
  if (attempt.tasks == 0) {
    attempt.demand = demand;
    if (tasks > 1) attempt.demand.add(demand, tasks - 1, true);
  } else {
    attempt.demand.add(demand, tasks, true);
  }
  attempt.tasks += tasks;
}

}  // namespace joinsim::sim
