#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/scheduler.h"

namespace joinsim::sim {
namespace {

const char* heap_setting(const Conf& conf) { return conf.is_local() ? "spark.driver.memory" : "spark.executor.memory"; }

std::string task_place(const Stage& stage, const TaskId& task) {
  return fmt::format("stage {}, task {:.0f}", stage.result.id, task.index);
}

}  // namespace

void Scheduler::note_task_margins(const TaskDemand& demand, Bytes share) {
  const auto note = [&](const char* what, Bytes used, Outcome beyond, double& worst) {
    if (used / share <= worst) return;
    worst = used / share;
    const MemoryPool& pool = env_.executor_pool;
    const bool is_off_heap = pool.off_heap.value > 0;
    const Bytes enough = is_off_heap ? pool.off_heap * worst : (pool.heap - kReservedHeap) * worst + kReservedHeap;
    env_.note_margin({what, used.value, share.value, false, beyond,
                      is_off_heap ? "spark.memory.offHeap.size" : heap_setting(conf_),
                      beyond == Outcome::Ok ? "" : setting_above(enough)});
  };
  note("task memory", demand.peak_memory, Outcome::Ok, worst_task_memory_);
  note("hash table", demand.unspillable, Outcome::ExecutorOom, worst_table_memory_);
}

/// Broadcasts and row buffers are allocated before Spark accounts for them, so their limit is the whole heap.
void Scheduler::check_memory(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  Executor& executor = executor_of(slot);
  const MemoryPool& pool = env_.executor_pool;
  const Bytes tracked = pool.off_heap.value > 0 ? Bytes() : attempt.demand.peak_memory;
  attempt.heap = attempt.demand.untracked_heap;
  attempt.tracked = tracked;
  executor.heap_in_use += attempt.heap;
  executor.tracked_in_use += tracked;
  const Bytes fixed = env_.model.machine.idle_heap + executor.broadcasts;
  const Bytes needed =
      fixed + executor.heap_in_use + std::min(executor.tracked_in_use, attempt.stage->execution_memory);
  if (needed > worst_heap_) {
    worst_heap_ = needed;
    // Execution memory grows with the heap, so the rest must fit beside it.
    const Bytes untracked = fixed + executor.heap_in_use;
    const Bytes enough =
        attempt.demand.spill_disk.value > 0 ? std::max(needed, untracked / (1 - pool.unified / pool.heap)) : needed;
    env_.note_margin({"executor heap", needed.value, pool.heap.value, false, Outcome::ExecutorOom, heap_setting(conf_),
                      setting_above(enough)});
  }
  if (needed <= pool.heap || attempt.demand.shortage) return;
  const char* buffers = attempt.demand.result.value > 0
                            ? "holding its rows for the driver"
                            : "buffering one key's rows or many spill files, which Spark does not track";
  attempt.demand.shortage = {Outcome::ExecutorOom,
                             true,
                             executor.broadcasts > executor.heap_in_use ? "loading a broadcast" : buffers,
                             "OutOfMemoryError: Java heap space",
                             needed,
                             pool.heap};
}

void Scheduler::check_disk(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  Host& host = runner_.host(executor_of(slot).host);
  attempt.disk_held = attempt.spill_on_disk + attempt.demand.shuffle_write;
  host.disk_used += attempt.disk_held;
  const Bytes space = env_.scenario.cluster.disk_space;
  if (host.disk_used > worst_disk_) worst_disk_ = host.disk_used;
  if (host.disk_used <= space || attempt.demand.shortage) return;
  // The rest of the stage would have written as much again.
  const Stage& stage = *attempt.stage;
  const Bytes still_to_write =
      attempt.demand.shuffle_write / attempt.tasks * stage.pending() / static_cast<double>(runner_.hosts());
  worst_disk_ = std::max(worst_disk_, host.disk_used + still_to_write);
  attempt.demand.shortage = {Outcome::DiskFull,         false,       "writing shuffle and spill files",
                             "No space left on device", worst_disk_, space};
}

void Scheduler::note_disk_margin() {
  if (worst_disk_.value == 0) return;
  env_.note_margin({"disk", worst_disk_.value, env_.scenario.cluster.disk_space.value, false, Outcome::DiskFull,
                    "cluster.disk_space", setting_above(worst_disk_)});
}

/// Python workers live outside the heap. Only YARN and Kubernetes enforce the container's size.
void Scheduler::check_container(const Stage& stage) {
  const bool is_enforced =
      !conf_.is_local() && !(conf_.is_set(spark::kMaster) && conf_.get(spark::kMaster).starts_with("spark://"));
  if (stage.needs.python_worker.value == 0 || !is_enforced) return;
  const double workers =
      std::min(static_cast<double>(slots_per_executor_), std::ceil(stage.total / std::max(alive_, 1)));
  const Bytes fetch_buffers = stage.needs.shuffles.empty() ? Bytes() : conf_.get(spark::kMaxSizeInFlight);
  const Bytes needed = env_.model.machine.idle_native + (stage.needs.python_worker + fetch_buffers) * workers;
  constexpr const char* kOverhead = "spark.executor.memoryOverhead";
  Bytes limit = conf_.is_set(kOverhead)
                    ? conf_.bytes(kOverhead)
                    : std::max(conf_.get(spark::kExecutorMinMemoryOverhead),
                               conf_.executor_heap() * conf_.get(spark::kExecutorMemoryOverheadFactor));
  limit += conf_.get(spark::kExecutorPysparkMemory).value_or(Bytes());
  env_.note_margin({"memory overhead", needed.value, limit.value, false, Outcome::ContainerKilled, kOverhead,
                    setting_above(needed)});
  if (needed <= limit) return;
  fail(Outcome::ContainerKilled, {fmt::format("stage {}", stage.result.id),
                                  fmt::format("running {:.0f} Python workers beside the JVM", workers),
                                  {},
                                  needed,
                                  limit,
                                  "Container killed by YARN for exceeding (on Kubernetes: OOMKilled)",
                                  kOverhead});
}

void Scheduler::fail_attempt(std::size_t slot, const Shortage& shortage) {
  if (shortage.ends_executor) {
    lose_executor(slot / slots_per_executor_, shortage);
  } else {
    retry(slot, shortage);
  }
  offer();
}

void Scheduler::retry(std::size_t slot, const Shortage& shortage) {
  const Attempt& attempt = attempts_[slot];
  Stage& stage = *attempt.stage;
  TaskId task = attempt.task;
  ++env_.prediction.failed_tasks;
  record_span(slot, {}, true);
  runner_.cancel(slot);
  // A batch's tasks are alike, so if one fails, they all will.
  const bool is_hopeless = attempt.tasks > 1 && attempt.demand.shortage;
  if (++task.failures >= max_failures_ || is_hopeless || (shortage.ends_executor && conf_.is_local())) {
    const bool is_disk = shortage.outcome == Outcome::DiskFull;
    const bool is_off_heap = !shortage.ends_executor && env_.executor_pool.off_heap.value > 0;
    const char* memory_setting = is_off_heap ? "spark.memory.offHeap.size" : heap_setting(conf_);
    fail(shortage.outcome, {task_place(stage, task),
                            shortage.cause,
                            {},
                            shortage.needed,
                            shortage.available,
                            shortage.log_text,
                            is_disk ? "cluster.disk_space" : memory_setting});
  }
  task.tasks = attempt.tasks;
  if (!attempt.twin) stage.retries.push_front(task);
  release(slot);
}

/// Its tasks fail with it, a new one takes its place, and unless a shuffle service kept its output, that is computed
/// again.
void Scheduler::lose_executor(std::size_t index, const Shortage& shortage) {
  remove_executor(index);
  executors_[index].is_restarting = true;
  for (const bool is_culprit : {true, false}) {
    for (std::size_t slot = index * slots_per_executor_; slot < (index + 1) * slots_per_executor_; ++slot) {
      if (attempts_[slot].stage != nullptr && attempts_[slot].demand.shortage.has_value() == is_culprit)
        retry(slot, shortage);
    }
  }
  loop_.after(env_.scenario.cluster.executor_startup, [this, index] {
    revive(index);
    offer();
  });
  if (conf_.get(spark::kShuffleServiceEnabled) || loop_.is_stopped()) return;
  const std::size_t stages = graph_.stages().size();
  for (std::size_t id = 0; id < stages; ++id) {
    Stage& writer = graph_.stages()[id];
    if (index < writer.tasks_by_executor.size() && writer.tasks_by_executor[index] > 0)
      compute_again(writer, std::exchange(writer.tasks_by_executor[index], 0));
  }
}

void Scheduler::compute_again(Stage& writer, double tasks) {
  std::vector<Stage*> readers = graph_.readers_of(writer);
  if (std::erase_if(readers, [](const Stage* reader) { return reader->has_ended; }) > 0 && readers.empty()) return;
  const auto& counts = *writer.step->layout.counts;
  const auto commonest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
  const Step step{
      {std::make_shared<const TaskCounts>(1, tasks)},
      std::make_shared<const std::vector<double>>(1, (*writer.step->shares)[commonest]),
      writer.step->output,
      [original = writer.step, commonest](std::size_t, TaskState& task) { original->price(commonest, task); }};
  Stage& again = graph_.add(
      {.result = {.name = writer.result.name + " (again)", .tables = writer.result.tables, .root = writer.result.root},
       .step = std::make_shared<Step>(step),
       .needs = writer.needs,
       .execution_memory = writer.execution_memory});
  for (Stage* reader : readers) ++reader->blockers;
  again.on_end = [this, readers] {
    for (Stage* reader : readers) unblock(*reader);
  };
  submit(again);
  std::rotate(active_.begin(), active_.end() - 1, active_.end());
}

}  // namespace joinsim::sim
