#include "sim/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/random.h"

namespace joinsim::sim {
namespace {

Seconds& at(TimeByActivity& time, Activity activity) { return time[static_cast<std::size_t>(activity)]; }

}  // namespace

Scheduler::Scheduler(Environment& environment, EventLoop& loop, StageGraph& graph, const Options& options)
    : env_(environment),
      conf_(environment.conf),
      loop_(loop),
      graph_(graph),
      options_(options),
      slots_per_executor_(conf_.slots_per_executor()),
      speculates_(conf_.get(spark::kSpeculation) && !conf_.is_local()),
      is_elastic_(conf_.get(spark::kDynamicAllocationEnabled) && !conf_.is_local()),
      max_failures_(conf_.max_task_failures()),
      driver_(loop, env_.scenario.cluster, 1),
      runner_(loop, env_.scenario.cluster,
              {static_cast<double>(slots_per_executor_) * env_.scenario.cluster.executors_per_host,
               conf_.get(spark::kMaxSizeInFlight)},
              [this](std::size_t slot, const Waits& waits) { finish(slot, waits); }) {
  if (conf_.executors() > kMaxExecutors ||
      static_cast<double>(conf_.executors()) * static_cast<double>(slots_per_executor_) > kMaxSlots) {
    throw InputError("conf", fmt::format("the cluster is over the limit of {} executors or {} task slots",
                                         format_count(kMaxExecutors), format_count(kMaxSlots)));
  }
  for (const auto& stragglers : env_.scenario.cluster.stragglers)
    worst_slowdown_ = std::max(worst_slowdown_, stragglers.hosts > 0 ? stragglers.slowdown : 1);
  for (requested_ = 0; requested_ < conf_.executors(); ++requested_) add_executor();
  // Spark deals tasks round the executors.
  std::ranges::stable_sort(free_slots_, {}, [&](std::size_t slot) { return slot % slots_per_executor_; });
}

void Scheduler::submit(Stage& stage) {
  stage.total = stage.step->layout.tasks();
  stage.result.start = loop_.now();
  ++stage.blockers;
  active_.push_back(&stage);
  loop_.after(Seconds(cost(model::Cost::StageStart)), [this, &stage] {
    check_container(stage);
    unblock(stage);
  });
}

void Scheduler::unblock(Stage& stage) {
  if (--stage.blockers > 0) return;
  if (stage.total == 0) return end_stage(stage);
  if (is_elastic_ && !std::exchange(is_adjusting_, true)) {
    loop_.after(conf_.get(spark::kSchedulerBacklogTimeout), [this] { adjust_allocation(1); });
  }
  offer();
}

void Scheduler::fail(Outcome outcome, Failure failure) {
  if (loop_.is_stopped()) return;
  failure.at = loop_.now();
  env_.prediction.outcome = outcome;
  env_.prediction.failure = std::move(failure);
  loop_.stop();
}

void Scheduler::offer() {
  for (std::size_t i = 0; i < active_.size() && !free_slots_.empty(); ++i) {
    Stage& stage = *active_[i];
    while (stage.blockers == 0 && stage.pending() > 0 && !free_slots_.empty() && !loop_.is_stopped()) {
      const std::size_t slot = free_slots_.front();
      free_slots_.pop_front();
      launch_next(stage, slot);
    }
  }
  if (speculates_ && !free_slots_.empty()) speculate();
  if (is_elastic_) release_idle_executors();
  const double slots = alive_ * static_cast<double>(slots_per_executor_);
  const double others_busy =
      slots > 1 ? std::max(0.0, slots - static_cast<double>(free_slots_.size()) - 1) / (slots - 1) : 0;
  runner_.set_crowding(1 + cost(model::Cost::Crowding) * others_busy);
}

/// Batches shrink as the stage nears its end, so that its last waves are always single tasks.
double Scheduler::batch_size(const Stage& stage) const {
  constexpr double kAlwaysSingle = 20'000, kBatchesPerSlot = 8;
  const double slots = alive_ * static_cast<double>(slots_per_executor_);
  if (options_.batching == Batching::Always && !is_elastic_) return std::ceil(stage.total / slots / 2);
  if (options_.batching == Batching::Never || stage.total <= kAlwaysSingle) return 1;
  const double most = stage.pending() / (kBatchesPerSlot * worst_slowdown_ * slots);
  const double while_growing =
      requested_ > alive_ || is_adjusting_ ? std::max(1.0, stage.finished / (64 * slots)) : most;
  return most < 2 ? 1 : std::exp2(std::floor(std::log2(std::min(most, while_growing))));
}

/// A batch books its disk space as it starts, so it stays small enough for a disk to fill at about the right time.
double Scheduler::tasks_within_disk(const TaskDemand& each) const {
  constexpr double kBatchesToFill = 16;
  const scenario::Cluster& cluster = env_.scenario.cluster;
  const double slots = static_cast<double>(slots_per_executor_) * cluster.executors_per_host;
  return std::ceil(cluster.disk_space / (kBatchesToFill * slots) / std::max(each.shuffle_write, Bytes(1)));
}

void Scheduler::launch_next(Stage& stage, std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  attempt.stage = &stage;
  attempt.tasks = attempt.most_shuffle_rows = 0;
  attempt.spill_on_disk = {};
  attempt.is_speculative = false;
  if (!stage.retries.empty()) {
    attempt.task = stage.retries.front();
    stage.retries.pop_front();
    add_tasks(attempt, attempt.task.run, attempt.task.tasks);
    return begin(slot);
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
  begin(slot);
}

/// Spark divides execution memory by the number of running tasks. One that outlasts the others has it all.
double Scheduler::tasks_sharing_memory(const Attempt& attempt, std::size_t run) const {
  const Stage& stage = *attempt.stage;
  const auto slots = static_cast<double>(slots_per_executor_);
  const double share = (*stage.step->shares)[run];
  const double others_per_slot = (1 - share) / std::max(1.0, std::min(stage.total, slots * alive_) - 1);
  if (share > 2 * others_per_slot) return 1;
  const double crowd = attempt.task.failures > 0 ? stage.total - stage.finished : stage.total;
  return std::clamp(std::ceil(crowd / alive_), 1.0, slots);
}

/// Like tasks are priced once. The first pricing of a run also books the work of all its tasks.
const TaskDemand& Scheduler::demand_of(const Attempt& attempt, std::size_t run) {
  Stage& stage = *attempt.stage;
  const Bytes share = stage.execution_memory / tasks_sharing_memory(attempt, run);
  if (stage.priced_run == run && stage.priced_share == share) return stage.priced;
  const bool is_new = std::exchange(stage.booked_runs, std::max(stage.booked_runs, run + 1)) <= run;
  stage.priced_run = run;
  stage.priced_share = share;
  stage.priced.clear();
  TaskState task({env_.model, stage.work, is_new ? (*stage.step->layout.counts)[run] : 0}, stage.priced, share,
                 env_.executor_pool.page);
  task.meter.add(model::Cost::Task, 1);
  task.charge(Activity::Scheduling);
  stage.step->price(run, task);
  note_task_margins(stage.priced, share);
  return stage.priced;
}

void Scheduler::add_tasks(Attempt& attempt, std::size_t run, double tasks) {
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

void Scheduler::begin(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  Executor& executor = executor_of(slot);
  ++executor.running;
  attempt.serial = ++serial_;
  attempt.start = loop_.now();
  attempt.cpu = attempt.demand.total_cpu();
  attempt.heap = attempt.tracked = attempt.disk_held = {};
  attempt.slowdown = runner_.host(executor.host).slowdown;
  std::uint64_t draw = static_cast<std::uint64_t>(attempt.task.index) << 8 | attempt.task.failures << 1 |
                       (attempt.is_speculative ? 1 : 0);
  for (const auto& unlucky : env_.scenario.cluster.stragglers) {
    draw = random_bits(options_.seed + attempt.stage->result.id * 0x10001ULL, draw);
    const double share_hit =
        attempt.tasks > 1 ? unlucky.tasks : static_cast<double>(random_unit(0, draw) < unlucky.tasks);
    attempt.slowdown *= 1 + share_hit * (unlucky.slowdown - 1);
  }
  // One thread of the driver launches every task. A batch's later tasks queue for it while its earlier ones run.
  const Seconds driver_turn = std::max(driver_free_, loop_.now());
  driver_free_ = driver_turn + Seconds(cost(model::Cost::DriverTask) * attempt.tasks);
  const double rounds = runner_.hosts() > 1 ? static_cast<double>(attempt.demand.fetches.size()) : 0;
  const Bytes written = attempt.demand.shuffle_write + attempt.demand.spill_disk;
  attempt.overhead = Seconds((cost(model::Cost::TaskLaunch) + cost(model::Cost::TaskGarbage) * heap_pressure_ +
                              cost(model::Cost::FetchRound) * rounds) *
                                 attempt.tasks +
                             cost(model::Cost::DiskByte) * written.value);
  const Seconds unhindered = attempt.cpu + attempt.overhead;
  attempt.overhead +=
      attempt.tasks == 1 ? driver_turn - loop_.now() : std::max(Seconds(), driver_free_ - loop_.now() - unhindered);
  load_broadcasts(slot);
}

void Scheduler::run(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  attempt.broadcast_wait = loop_.now() - attempt.start;
  check_memory(slot);
  check_disk(slot);
  const double stretch = attempt.stretch(cost(model::Cost::Garbage) * heap_pressure_);
  if (!attempt.demand.shortage)
    return runner_.start(slot, {attempt.demand, executor_of(slot).host, attempt.tasks, stretch, attempt.overhead});
  // It runs until it has used what there is.
  const Shortage shortage = *attempt.demand.shortage;
  const Seconds lifetime =
      (attempt.cpu * stretch * std::clamp(shortage.available / shortage.needed, 0.0, 1.0) + attempt.overhead) /
      attempt.tasks;
  loop_.after(lifetime, [this, slot, shortage, serial = attempt.serial] {
    if (attempts_[slot].serial == serial) fail_attempt(slot, shortage);
  });
}

void Scheduler::finish(std::size_t slot, const Waits& waits) {
  Attempt& attempt = attempts_[slot];
  Stage& stage = *attempt.stage;
  if (const auto twin = attempt.twin) {
    runner_.cancel(*twin);
    record_span(*twin, {}, true);
    release(*twin);
  }
  record_success(slot, waits);
  const Bytes result = attempt.demand.result;
  release(slot);
  if (stage.on_result) stage.on_result(result);
  if (stage.finished >= stage.total) end_stage(stage);
  offer();
}

void Scheduler::record_success(std::size_t slot, const Waits& waits) {
  const Attempt& attempt = attempts_[slot];
  const TaskDemand& demand = attempt.demand;
  Stage& stage = *attempt.stage;
  StageResult& result = stage.result;
  // All of this is on the tasks' clock, which ran slower than the real one.
  const double stretch = attempt.stretch(cost(model::Cost::Garbage) * heap_pressure_);
  const Seconds counted = attempt.cpu * stretch + waits.network + waits.disk + waits.storage + attempt.overhead;
  const double pace = counted.value > 0 ? (loop_.now() - attempt.start - attempt.broadcast_wait) / counted : 1;
  const Seconds writing((demand.shuffle_write + demand.spill_disk).value * cost(model::Cost::DiskByte));
  TimeByActivity time;
  for (std::size_t i = 0; i < kActivities; ++i) time[i] = demand.cpu[i] * (stretch * pace);
  at(time, Activity::Network) += waits.network * pace;
  at(time, Activity::Disk) += (waits.disk + writing) * pace;
  at(time, Activity::Storage) += waits.storage * pace;
  at(time, Activity::Scheduling) += (attempt.overhead - writing) * pace;
  at(time, Activity::Broadcast) += attempt.broadcast_wait;
  for (std::size_t i = 0; i < kActivities; ++i) result.time[i] += time[i];
  record_span(slot, time, false);

  const Seconds each = (loop_.now() - attempt.start) / attempt.tasks;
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
  result.peak_task_memory = std::max(result.peak_task_memory, demand.peak_memory);
  env_.prediction.max_task_shuffle_rows = std::max(env_.prediction.max_task_shuffle_rows, attempt.most_shuffle_rows);
  if (stage.output == nullptr) return;
  const std::size_t executor = slot / slots_per_executor_;
  stage.output->add(executors_[executor].host, demand.shuffle_write);
  runner_.host(executors_[executor].host).disk_used += demand.shuffle_write;
  executors_[executor].holds_shuffle_output = true;
  stage.tasks_by_executor.resize(executors_.size());
  stage.tasks_by_executor[executor] += attempt.tasks;
}

void Scheduler::record_span(std::size_t slot, const TimeByActivity& time, bool failed) {
  if (!options_.timeline) return;
  const Attempt& attempt = attempts_[slot];
  env_.prediction.timeline.push_back(
      {attempt.stage->result.id, static_cast<int>(slot / slots_per_executor_),
       static_cast<int>(slot % slots_per_executor_), attempt.start, loop_.now(), attempt.tasks,
       static_cast<Activity>(std::ranges::max_element(time) - time.begin()), attempt.is_speculative, failed});
}

void Scheduler::release(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  Executor& executor = executor_of(slot);
  --executor.running;
  executor.idle_since = loop_.now();
  executor.heap_in_use -= std::exchange(attempt.heap, {});
  executor.tracked_in_use -= std::exchange(attempt.tracked, {});
  runner_.host(executor.host).disk_used -= std::exchange(attempt.disk_held, {});
  if (attempt.twin) attempts_[*attempt.twin].twin.reset();
  attempt.twin.reset();
  attempt.stage = nullptr;
  attempt.serial = 0;
  if (executor.is_alive) free_slots_.push_back(slot);
}

void Scheduler::end_stage(Stage& stage) {
  std::erase(active_, &stage);
  stage.has_ended = true;
  stage.result.end = loop_.now();
  if (stage.output != nullptr) stage.output->rank();
  stage.on_end();
}

}  // namespace joinsim::sim
