#include "sim/task_record.h"

#include <algorithm>

#include "sim/query.h"

namespace joinsim::sim {
namespace {

TimeByActivity time_spent(const Cluster& cluster, const Attempt& attempt, const Waits& waits) {
  const TaskDemand& demand = attempt.demand;
  // All of this is on the tasks' clock, which ran slower than the real one.
  const double stretch = attempt.stretch(cluster.stall());
  const Seconds counted = attempt.cpu * stretch + waits.network + waits.disk + waits.storage + attempt.overhead;
  const double pace = counted.value > 0 ? (cluster.loop.now() - attempt.start - attempt.broadcast_wait) / counted : 1;
  const Seconds writing((demand.shuffle_write + demand.spill_disk).value * cluster.cost(model::Cost::DiskByte));
  TimeByActivity time;
  time.add(demand.cpu, stretch * pace);
  time[Activity::Network] += waits.network * pace;
  time[Activity::Disk] += (waits.disk + writing) * pace;
  time[Activity::Storage] += waits.storage * pace;
  time[Activity::Scheduling] += (attempt.overhead - writing) * pace;
  time[Activity::Broadcast] += attempt.broadcast_wait;
  return time;
}

void record_span(Cluster& cluster, std::size_t slot, const TimeByActivity& time, bool failed) {
  if (!cluster.options.timeline) return;
  const Attempt& attempt = cluster.executors.attempt(slot);
  attempt.stage->query->env.prediction.timeline.push_back(
      {attempt.stage->result.id, static_cast<int>(cluster.executors.index_of(slot)),
       static_cast<int>(slot % cluster.executors.slots_each()), attempt.start, cluster.loop.now(), attempt.tasks,
       time.longest(), attempt.is_speculative, failed});
}

void keep_shuffle_output(Cluster& cluster, std::size_t slot) {
  const Attempt& attempt = cluster.executors.attempt(slot);
  Executor& executor = cluster.executors.of_slot(slot);
  Stage& stage = attempt.stage->original != nullptr ? *attempt.stage->original : *attempt.stage;
  stage.output->add(executor.host, attempt.demand.shuffle_write);
  cluster.hosts[executor.host].disk_used += attempt.demand.shuffle_write;
  executor.holds_shuffle_output = true;
  stage.tasks_by_executor.resize(cluster.executors.size());
  stage.tasks_by_executor[cluster.executors.index_of(slot)] += attempt.tasks;
}

}  // namespace

void record_success(Cluster& cluster, std::size_t slot, const Waits& waits) {
  const Attempt& attempt = cluster.executors.attempt(slot);
  const TaskDemand& demand = attempt.demand;
  Stage& stage = *attempt.stage;
  StageResult& result = stage.result;
  const TimeByActivity time = time_spent(cluster, attempt, waits);
  result.time.add(time);
  record_span(cluster, slot, time, false);

  const Seconds each = (cluster.loop.now() - attempt.start) / attempt.tasks;
  stage.finished += attempt.tasks;
  stage.durations.emplace_back(each, attempt.tasks);
  result.longest_task = std::max(result.longest_task, each);
  result.broadcast_wait += attempt.broadcast_wait;
  result.stated_time += demand.elsewhere;
  result.input_rows += demand.input_rows + demand.shuffle_rows;
  result.input_bytes += demand.storage_read;
  for (const Fetch& fetch : demand.fetches) result.shuffle_read += fetch.bytes;
  result.shuffle_write += demand.shuffle_write;
  result.spill_disk += demand.spill_disk;
  result.spill_memory += demand.spill_memory;
  result.most_task_spill = std::max(result.most_task_spill, demand.spill_memory / attempt.tasks);
  result.peak_task_memory = std::max(result.peak_task_memory, demand.peak_memory);
  double& most_rows = stage.query->env.prediction.max_task_shuffle_rows;
  most_rows = std::max(most_rows, attempt.most_shuffle_rows);
  if (stage.output != nullptr) keep_shuffle_output(cluster, slot);
}

void record_loss(Cluster& cluster, std::size_t slot) { record_span(cluster, slot, {}, true); }

}  // namespace joinsim::sim
