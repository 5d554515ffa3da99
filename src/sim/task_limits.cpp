#include "sim/task_limits.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace joinsim::sim {
namespace {

constexpr const char* kDiskSpaceKey = "cluster.disk_space";

}  // namespace

const Setting& TaskLimits::execution_memory_setting() const {
  return cluster_.pool.off_heap.value > 0 ? spark::kOffHeapSize : cluster_.conf.executor_heap_key();
}

std::string TaskLimits::setting_behind(const Shortage& shortage) const {
  if (shortage.need == TaskNeed::DiskFiles) return kDiskSpaceKey;
  if (shortage.need == TaskNeed::GroupRow) return "";
  return shortage.ends_executor ? cluster_.conf.executor_heap_key().name() : execution_memory_setting().name();
}

void TaskLimits::note_memory(const TaskDemand& demand, Bytes share) {
  const auto note = [&](Resource what, Bytes used, double& worst) {
    if (used / share <= worst) return;
    worst = used / share;
    const MemoryPool& pool = cluster_.pool;
    const Bytes enough =
        pool.off_heap.value > 0 ? pool.off_heap * worst : (pool.heap - kReservedHeap) * worst + kReservedHeap;
    Margin margin{what, used.value, share.value, execution_memory_setting().name()};
    if (margin.is_fatal()) margin.safe_value = setting_above(enough);
    env_.note_margin(margin);
  };
  note(Resource::TaskMemory, demand.peak_memory, worst_task_memory_);
  note(Resource::HashTable, demand.unspillable, worst_table_memory_);
}

void TaskLimits::note_disk() {
  if (worst_disk_.value == 0) return;
  env_.note_margin({Resource::Disk, worst_disk_.value, cluster_.hardware.disk_space.value, kDiskSpaceKey,
                    setting_above(worst_disk_)});
}

/// Broadcasts and row buffers are allocated before Spark accounts for them, so their limit is the whole heap.
void TaskLimits::claim_heap(std::size_t slot) {
  Attempt& attempt = cluster_.executors.attempt(slot);
  const Executor& executor = cluster_.executors.of_slot(slot);
  const MemoryPool& pool = cluster_.pool;
  // Which tasks meet on an executor is chance, so each is held to its share of those as large as itself.
  Stage& stage = *attempt.stage;
  const auto on_one_executor = [&](double tasks) {
    return std::clamp(std::ceil(tasks / std::max(1, cluster_.executors.alive())), 1.0,
                      static_cast<double>(cluster_.executors.slots_each()));
  };
  const double share = (*stage.step->shares)[attempt.task.run];
  const double alike = on_one_executor(share * stage.total > 2 ? stage.tasks_above(share / 2) : stage.total);
  const double smaller = (on_one_executor(stage.total) - alike) / std::max(share * stage.total, 1.0);
  const Bytes buffered = attempt.demand.untracked_heap * alike - attempt.demand.lone_heap * (alike - 1);
  const Bytes tracked = pool.off_heap.value > 0 ? Bytes() : attempt.demand.peak_memory * (alike + smaller);
  const Bytes untracked = cluster_.model.machine.idle_heap + executor.broadcasts + buffered;
  const Bytes needed = (untracked + std::min(tracked, stage.execution_memory)) / std::max(stage.room, 1.0);
  if (needed > worst_heap_) {
    worst_heap_ = needed;
    // Execution memory grows with the heap, so the rest must fit beside it.
    const Bytes enough =
        attempt.demand.spill_disk.value > 0 ? std::max(needed, untracked / (1 - pool.unified / pool.heap)) : needed;
    env_.note_margin({Resource::ExecutorHeap, needed.value, pool.heap.value, cluster_.conf.executor_heap_key().name(),
                      setting_above(enough)});
  }
  if (needed <= pool.heap || attempt.demand.shortage) return;
  const TaskNeed buffers = attempt.demand.result.value > 0 ? TaskNeed::ResultRows : TaskNeed::UntrackedBuffers;
  attempt.demand.shortage = {.need = executor.broadcasts > buffered ? TaskNeed::LoadedBroadcast : buffers,
                             .log_text = "OutOfMemoryError: Java heap space",
                             .needed = needed,
                             .available = pool.heap,
                             .ends_executor = true};
}

void TaskLimits::claim_disk(std::size_t slot) {
  Attempt& attempt = cluster_.executors.attempt(slot);
  Host& host = cluster_.hosts[cluster_.executors.of_slot(slot).host];
  attempt.disk_held = attempt.spill_on_disk + attempt.demand.shuffle_write;
  host.disk_used += attempt.disk_held;
  const Bytes space = cluster_.hardware.disk_space;
  worst_disk_ = std::max(worst_disk_, host.disk_used);
  if (host.disk_used <= space || attempt.demand.shortage) return;
  // The rest of the stage would have written as much again.
  const Bytes still_to_write = attempt.demand.shuffle_write / attempt.tasks * attempt.stage->pending() /
                               static_cast<double>(cluster_.hosts.size());
  worst_disk_ = std::max(worst_disk_, host.disk_used + still_to_write);
  // Space is booked as a task starts, but a disk fills only as fast as it writes.
  host.disk_used -= std::exchange(attempt.disk_held, {});
  const Rate rate = cluster_.hardware.disk;
  const Seconds filling = std::max((space - host.disk_used) / rate, space / rate - cluster_.loop.now());
  attempt.demand.shortage = {TaskNeed::DiskFiles, "No space left on device", worst_disk_, space, false, filling};
}

/// Under any master, each worker may take an equal part for each core (PythonRunner).
std::optional<Failure> TaskLimits::check_python_cap(const Stage& stage) {
  const Bytes cap = cluster_.conf.get(spark::kExecutorPysparkMemory).value_or(Bytes());
  if (stage.needs.python_worker.value == 0 || cap.value == 0) return std::nullopt;
  const Bytes needed = stage.needs.python_worker * cluster_.conf.get(spark::kExecutorCores);
  const std::string setting = spark::kExecutorPysparkMemory.name();
  env_.note_margin({Resource::PythonMemory, needed.value, cap.value, setting, setting_above(needed)});
  if (needed <= cap) return std::nullopt;
  return Failure{place::InStage{stage.result.id}, cause::PythonCap{}, needed, cap, "MemoryError", setting};
}

/// Python workers live outside the heap. Only YARN and Kubernetes enforce the container's size.
std::optional<Failure> TaskLimits::check_container(const Stage& stage) {
  const Conf& conf = cluster_.conf;
  if (stage.needs.python_worker.value == 0 || conf.is_local() || conf.is_standalone()) return std::nullopt;
  const Executors& executors = cluster_.executors;
  const double workers =
      std::min(static_cast<double>(executors.slots_each()), std::ceil(stage.total / std::max(executors.alive(), 1)));
  const Bytes fetch_buffers = stage.needs.shuffles.empty() ? Bytes() : conf.get(spark::kMaxSizeInFlight);
  const Bytes needed = cluster_.model.machine.idle_native + (stage.needs.python_worker + fetch_buffers) * workers;
  const Bytes limit = conf.executor_overhead(true);
  const std::string setting = spark::kExecutorMemoryOverhead.name();
  env_.note_margin({Resource::MemoryOverhead, needed.value, limit.value, setting, setting_above(needed)});
  if (needed <= limit) return std::nullopt;
  return Failure{place::InStage{stage.result.id},
                 cause::PythonWorkers{workers},
                 needed,
                 limit,
                 "Container killed by YARN for exceeding (on Kubernetes: OOMKilled)",
                 setting};
}

}  // namespace joinsim::sim
