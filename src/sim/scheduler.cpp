#include "sim/scheduler.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/anchor.h"
#include "sim/chance.h"
#include "sim/cpu_sharing.h"
#include "sim/lost_output.h"
#include "sim/task_record.h"

namespace joinsim::sim {
namespace {

/// The attempt's time besides its own work, its wait for the driver included.
Seconds launch_overhead(Cluster& cluster, const Attempt& attempt) {
  using model::Cost;
  const double rounds = cluster.hosts.size() > 1 ? static_cast<double>(attempt.demand.fetches.size()) : 0;
  const Bytes written = attempt.demand.shuffle_write + attempt.demand.spill_disk;
  const double each = cluster.cost(Cost::TaskLaunch) + cluster.cost(Cost::TaskGarbage) * cluster.heap_pressure +
                      cluster.cost(Cost::FetchRound) * rounds;
  Seconds own(each * attempt.tasks + cluster.cost(Cost::DiskByte) * written.value);
  if (Stage& stage = *attempt.stage; attempt.task.index < cluster.executors.live_slots()) {
    model::Meter cold(cluster.model, stage.work, 1);
    cold.add(Cost::WarmUp, stage.needs.generated_operators);
    cold.add(Cost::ColdField, stage.needs.cold_fields);
    own += cold.take();
  }
  const Seconds now = cluster.loop.now();
  // A batch's later tasks queue for the driver while its earlier ones run.
  const Driver::Turn turn = cluster.driver.take_turn(Seconds(cluster.cost(Cost::DriverTask) * attempt.tasks));
  return own + (attempt.tasks == 1 ? turn.start - now : std::max(Seconds(), turn.end - now - (attempt.cpu + own)));
}

/// A played task takes as long as it did, its wait for broadcasts included, unless its host is slow.
void set_pace(const Cluster& cluster, Attempt& attempt) {
  constexpr double kLeastOwn = 0.05;
  const Seconds logged = attempt.demand.logged;
  const Seconds own = attempt.cpu * attempt.stretch(cluster.stall()) + attempt.overhead +
                      storage_time(attempt.demand, cluster.hardware, attempt.luck);
  attempt.pace = attempt.stage->is_played && own.value > 0
                     ? std::max(logged - attempt.broadcast_wait, logged * kLeastOwn) * attempt.slowdown / own
                     : attempt.stage->pace;
  attempt.slowdown *= attempt.pace;
  attempt.overhead = attempt.overhead * attempt.pace;
}

/// In a cluster that is larger than the application, a few blocks lie on no executor's host. Spark holds their tasks
/// back for a better slot, and gives up at its next round of offers after the wait (TaskSetManager).
Seconds locality_wait(const Cluster& cluster, const Stage& stage) {
  constexpr Seconds kHalfARound{0.5};  // spark.scheduler.revive.interval
  const Seconds wait = cluster.conf.get(spark::kLocalityWaitNode);
  if (cluster.conf.is_local() || cluster.hardware.hosts || stage.total < 2 || !(wait.value > 0)) return {};
  return (wait + kHalfARound) * -std::expm1(-cluster.model.scaling.far_blocks * stage.needs.hdfs_blocks);
}

}  // namespace

Scheduler::Scheduler(Cluster& cluster)
    : cluster_(cluster),
      executors_(cluster.executors),
      dealer_(cluster, allocation_),
      loader_(cluster, [this](std::size_t slot) { run(slot); }),
      runner_(cluster.loop, cluster.hosts, {executors_.slots_per_host(), cluster.conf.get(spark::kMaxSizeInFlight)},
              [this](std::size_t slot, const Waits& waits) { finish(slot, waits); }) {
  if (cluster.conf.is_elastic()) allocation_.emplace(cluster, active_, [this] { offer(); });
  if (cluster.conf.get(spark::kSpeculation) && !cluster.conf.is_local())
    speculation_.emplace(cluster, active_, [this](std::size_t slot) { begin(slot); });
  for (const Seconds at : executors_.arrivals()) {
    cluster.loop.after(at, [this] {
      executors_.welcome();
      offer();
    });
  }
  for (const scenario::Loss& loss : cluster.hardware.losses) {
    const Seconds at = loss.at.value_or(cluster.options.undisturbed.value_or(Seconds()) * loss.share);
    if (cluster.options.undisturbed) cluster.loop.after(at, [this, hosts = loss.hosts] { lose_hosts(hosts); });
  }
}

void Scheduler::withdraw(Query& query) {
  std::erase(queries_, &query);
  std::erase_if(active_, [&](const Stage* stage) { return stage->query == &query; });
  for (std::size_t slot = 0; slot < executors_.all_slots(); ++slot) {
    const Stage* stage = executors_.attempt(slot).stage;
    if (stage != nullptr && stage->query == &query) abandon(slot);
  }
  loader_.unload(query);
  offer();
}

void Scheduler::submit(Stage& stage) {
  stage.total = stage.step->layout.tasks();
  stage.result.start = cluster_.loop.now();
  stage.locality_wait = locality_wait(cluster_, stage);
  ++stage.blockers;
  active_.push_back(&stage);
  const Seconds splitting(cluster_.cost(model::Cost::FileSplit) * stage.needs.files);
  stage.query->after(stage.pause.value_or(splitting + Seconds(cluster_.cost(model::Cost::StageStart))),
                     [this, &stage, splitting] {
                       // Stages are prepared side by side, and take their turns in the order in which they are ready.
                       if ((splitting.value > 0 || stage.pause) && std::erase(active_, &stage) > 0)
                         active_.push_back(&stage);
                       if (auto failure = stage.query->limits.check_python_cap(stage))
                         stage.query->fail(Outcome::ExecutorOom, std::move(*failure));
                       if (auto failure = stage.query->limits.check_container(stage))
                         stage.query->fail(Outcome::ContainerKilled, std::move(*failure));
                       unblock(stage);
                     });
}

void Scheduler::unblock(Stage& stage) {
  if (--stage.blockers > 0) return;
  if (stage.total == 0) return end_stage(stage);
  if (allocation_) allocation_->notice_backlog();
  executors_.spread_free_slots();
  offer();
}

void Scheduler::end_stage(Stage& stage) {
  std::erase(active_, &stage);
  stage.has_ended = true;
  stage.result.end = cluster_.loop.now();
  if (stage.output != nullptr) stage.output->rank();
  for (Stage* next : stage.query->graph.waiting_for(stage)) unblock(*next);
  if (stage.on_end) stage.on_end();
}

void Scheduler::offer() {
  for (std::size_t i = 0; i < active_.size() && executors_.free_slots() > 0; ++i) {
    Stage& stage = *active_[i];
    while (stage.blockers == 0 && stage.pending() > 0 && executors_.free_slots() > 0 && !stage.query->has_ended()) {
      if (stage.running >= std::ceil(stage.slot_share * executors_.live_slots() - 0.01)) break;
      if (stage.pending() == 1 && stage.locality_wait.value > 0) {
        ++stage.blockers;
        stage.query->after(std::exchange(stage.locality_wait, {}), [this, &stage] { unblock(stage); });
        break;
      }
      const std::size_t slot = executors_.take_slot();
      dealer_.deal(stage, executors_.attempt(slot));
      begin(slot);
    }
  }
  if (speculation_ && executors_.free_slots() > 0) speculation_->notice_free_slot();
  if (allocation_) allocation_->release_idle_executors();
  const auto& processor = cluster_.hardware.processor;
  runner_.set_crowding(stretch_under(
      {running_, computing_, executors_.vcpus(), processor ? processor->threads_per_core : 1}, cluster_.model));
}

void Scheduler::begin(std::size_t slot) {
  Attempt& attempt = executors_.attempt(slot);
  Executor& executor = executors_.of_slot(slot);
  ++executor.running;
  attempt.serial = ++serial_;
  attempt.start = cluster_.loop.now();
  attempt.cpu = attempt.demand.cpu.total();
  attempt.disk_held = {};
  attempt.luck = luck_of(cluster_, attempt);
  attempt.slowdown = attempt.luck * slowdown_of(cluster_, cluster_.hosts[executor.host], attempt);
  attempt.overhead = launch_overhead(cluster_, attempt);
  attempt.computing = 1 - attempt.demand.store_wait / (attempt.demand.store_wait + attempt.cpu + Seconds(1e-12));
  ++running_;
  ++attempt.stage->running;
  computing_ += attempt.computing;
  loader_.load_for(slot);
}

void Scheduler::run(std::size_t slot) {
  Attempt& attempt = executors_.attempt(slot);
  Query& query = *attempt.stage->query;
  attempt.broadcast_wait = cluster_.loop.now() - attempt.start;
  query.limits.claim_heap(slot);
  query.limits.claim_disk(slot);
  set_pace(cluster_, attempt);
  const double stretch = attempt.stretch(cluster_.stall());
  if (!attempt.demand.shortage) {
    return runner_.start(slot, {attempt.demand, executors_.of_slot(slot).host, attempt.tasks, stretch, attempt.overhead,
                                attempt.luck, attempt.pace});
  }
  // It runs until it has used what there is.
  const Shortage shortage = *attempt.demand.shortage;
  const Seconds lifetime =
      (attempt.cpu * stretch * std::clamp(shortage.available / shortage.needed, 0.0, 1.0) + attempt.overhead) /
      attempt.tasks;
  query.after(std::max(lifetime, shortage.not_before), [this, slot, shortage, serial = attempt.serial] {
    if (executors_.attempt(slot).serial != serial) return;
    if (shortage.ends_executor) {
      lose_executor(executors_.index_of(slot), shortage);
    } else {
      retry(slot, shortage);
    }
    offer();
  });
}

void Scheduler::finish(std::size_t slot, const Waits& waits) {
  Attempt& attempt = executors_.attempt(slot);
  Stage& stage = *attempt.stage;
  if (attempt.twin) abandon(*attempt.twin);
  record_success(cluster_, slot, waits);
  const Bytes result = attempt.demand.result;
  release(slot);
  if (stage.on_result) stage.on_result(result);
  if (stage.finished >= stage.total) end_stage(stage);
  offer();
}

void Scheduler::release(std::size_t slot) {
  --executors_.attempt(slot).stage->running;
  computing_ = --running_ > 0 ? computing_ - executors_.attempt(slot).computing : 0;
  executors_.release(slot);
}

void Scheduler::abandon(std::size_t slot) {
  runner_.cancel(slot);
  record_loss(cluster_, slot);
  release(slot);
}

/// The attempt fails, and its task waits for another slot, with so many more failures to its name.
void Scheduler::requeue(std::size_t slot, int failures) {
  const Attempt& attempt = executors_.attempt(slot);
  Stage& stage = *attempt.stage;
  ++stage.query->env.prediction.failed_tasks;
  const TaskId& task = attempt.task;
  if (!attempt.twin)
    stage.retries.push_front({task.run, task.index, task.failures + failures, attempt.tasks, attempt.demand.shortage});
  abandon(slot);
}

void Scheduler::retry(std::size_t slot, const Shortage& shortage) {
  const Attempt& attempt = executors_.attempt(slot);
  const Stage& stage = *attempt.stage;
  Query& query = *stage.query;
  const TaskId& task = attempt.task;
  // A batch's tasks are alike, so if one fails, they all will.
  const bool is_hopeless = attempt.tasks > 1 && attempt.demand.shortage;
  if (task.failures + 1 >= cluster_.conf.max_task_failures() || is_hopeless ||
      (shortage.ends_executor && cluster_.conf.is_local())) {
    query.fail(shortage.need == TaskNeed::DiskFiles ? Outcome::DiskFull : Outcome::ExecutorOom,
               {place::InTask{stage.result.id, task.index}, shortage.need, shortage.needed, shortage.available,
                shortage.log_text, query.limits.setting_behind(shortage)});
  }
  requeue(slot, 1);
}

/// Its tasks fail with it, whichever query they belong to, and a new one takes its place. Unless a shuffle service kept
/// its output, that is computed again.
void Scheduler::lose_executor(std::size_t index, const Shortage& shortage) {
  executors_.restart(index, [this] { offer(); });
  const std::size_t first = index * executors_.slots_each();
  for (const bool is_culprit : {true, false}) {
    for (std::size_t slot = first; slot < first + executors_.slots_each(); ++slot) {
      const Attempt& attempt = executors_.attempt(slot);
      if (attempt.stage != nullptr && attempt.demand.shortage.has_value() == is_culprit) retry(slot, shortage);
    }
  }
  if (!cluster_.conf.get(spark::kShuffleServiceEnabled)) lose_output({index});
}

/// The last hosts go, with their tasks and their files. Spark counts none of that against a task.
void Scheduler::lose_hosts(int count) {
  std::set<std::size_t> hosts;
  for (std::size_t index = executors_.size(); index-- > 0 && std::ssize(hosts) < count;) {
    if (executors_[index].is_alive) hosts.insert(executors_[index].host);
  }
  std::vector<std::size_t> lost;
  for (std::size_t index = 0; index < executors_.size(); ++index) {
    if (!hosts.contains(executors_[index].host)) continue;
    lost.push_back(index);
    if (executors_[index].is_alive) executors_.restart(index, [this] { offer(); });
  }
  for (std::size_t slot = 0; slot < executors_.all_slots(); ++slot) {
    if (executors_.attempt(slot).stage != nullptr && !executors_.of_slot(slot).is_alive) requeue(slot, 0);
  }
  for (const std::size_t host : hosts) cluster_.hosts[host].disk_used = {};
  if (!cluster_.conf.hands_over_shuffle_files()) lose_output(lost);
  offer();
}

void Scheduler::lose_output(const std::vector<std::size_t>& executors) {
  for (Query* query : queries_) {
    if (query->has_ended()) continue;
    for (Stage* again : make_up_for(executors, query->graph, static_cast<double>(executors_.all_slots()))) {
      submit(*again);
      std::rotate(active_.begin(), active_.end() - 1, active_.end());
    }
  }
  // A task that still has blocks to fetch finds some of them gone.
  for (std::size_t slot = 0; slot < executors_.all_slots(); ++slot) {
    const Stage* stage = executors_.attempt(slot).stage;
    if (stage != nullptr && stage->blockers > 0 && runner_.is_fetching(slot)) requeue(slot, 0);
  }
}

}  // namespace joinsim::sim
