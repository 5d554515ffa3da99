#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/broadcast_output.h"
#include "sim/scheduler.h"

namespace joinsim::sim {

void Scheduler::add_executor() {
  const auto is_gone = [](const Executor& executor) { return !executor.is_alive && !executor.is_restarting; };
  if (alive_ < std::ssize(executors_)) {
    if (const auto gone = std::ranges::find_if(executors_, is_gone); gone != executors_.end())
      return revive(gone - executors_.begin());
  }
  const std::size_t host = executors_.size() / env_.scenario.cluster.executors_per_host;
  if (host == runner_.hosts()) {
    double slowdown = 1;
    std::size_t first = 0;
    for (const auto& slow : env_.scenario.cluster.stragglers) {
      if (host >= first && host < first + slow.hosts) slowdown = slow.slowdown;
      first += slow.hosts;
    }
    runner_.add_host(slowdown);
  }
  executors_.push_back({host});
  attempts_.resize(executors_.size() * slots_per_executor_);
  revive(executors_.size() - 1);
}

void Scheduler::revive(std::size_t index) {
  executors_[index] = {
      .host = executors_[index].host, .is_alive = true, .since = loop_.now(), .idle_since = loop_.now()};
  for (std::size_t slot = 0; slot < slots_per_executor_; ++slot)
    free_slots_.push_back(index * slots_per_executor_ + slot);
  env_.prediction.peak_executors = std::max(env_.prediction.peak_executors, ++alive_);
  if (is_elastic_ && !conf_.is_set(spark::kDefaultParallelism))
    env_.parallelism = std::max(2, alive_ * conf_.executor_cores());
}

void Scheduler::remove_executor(std::size_t index) {
  Executor& executor = executors_[index];
  executor.is_alive = false;
  --alive_;
  past_core_time_ += (loop_.now() - executor.since) * conf_.executor_cores();
  std::erase_if(free_slots_, [&](std::size_t slot) { return slot / slots_per_executor_ == index; });
}

Seconds Scheduler::core_time() const {
  Seconds total = past_core_time_;
  const int cores = conf_.executor_cores();
  for (const auto& executor : executors_)
    total += executor.is_alive ? (loop_.now() - executor.since) * cores : Seconds();
  return total;
}

/// While tasks wait, each round asks for twice as many more executors as the last (ExecutorAllocationManager).
void Scheduler::adjust_allocation(double step) {
  double tasks = 0, backlog = 0;
  for (const Stage* stage : active_) {
    tasks += stage->blockers == 0 ? stage->total - stage->finished : 0;
    backlog += stage->blockers == 0 ? stage->pending() : 0;
  }
  const double most = std::min<double>({1.0 * conf_.get(spark::kMaxExecutors), kMaxExecutors,
                                        std::floor(kMaxSlots / static_cast<double>(slots_per_executor_))});
  const double needed = std::min(
      most, std::ceil(tasks * conf_.get(spark::kExecutorAllocationRatio) / static_cast<double>(slots_per_executor_)));
  const int more = backlog > 0 ? static_cast<int>(std::clamp(needed - requested_, 0.0, step)) : 0;
  is_adjusting_ = more > 0;
  if (more == 0) return release_idle_executors();
  requested_ += more;
  loop_.after(env_.scenario.cluster.executor_startup, [this, more] {
    for (int i = 0; i < more; ++i) add_executor();
    offer();
  });
  loop_.after(conf_.get(spark::kSchedulerBacklogTimeout), [this, step] { adjust_allocation(2 * step); });
}

/// Without a shuffle service, an executor stays for as long as it holds shuffle output.
void Scheduler::release_idle_executors() {
  if (is_watching_idle_ || free_slots_.size() < slots_per_executor_) return;
  const Seconds timeout = conf_.get(spark::kExecutorIdleTimeout);
  const bool has_service = conf_.get(spark::kShuffleServiceEnabled);
  const int fewest = std::max(1, conf_.get(spark::kMinExecutors));
  std::optional<Seconds> next;
  for (std::size_t index = 0; index < executors_.size() && alive_ > fewest; ++index) {
    const Executor& executor = executors_[index];
    if (!executor.is_alive || executor.running > 0 || (executor.holds_shuffle_output && !has_service)) continue;
    if (const Seconds left = executor.idle_since + timeout - loop_.now(); left.value > 0.5) {
      next = std::min(next.value_or(left), left);
      continue;
    }
    remove_executor(index);
    --requested_;
  }
  // An executor that falls idle later is seen at the next look, a timeout from now at the latest.
  if (!next && free_slots_.size() < slots_per_executor_) return;
  is_watching_idle_ = true;
  loop_.after(next.value_or(std::max(timeout, loop_.now() / 20)), [this] {
    is_watching_idle_ = false;
    release_idle_executors();
  });
}

/// The first task that needs a broadcast fetches it, while the executor's other tasks wait (TorrentBroadcast).
void Scheduler::load_broadcasts(std::size_t slot) {
  const std::size_t index = slot / slots_per_executor_;
  Executor& executor = executors_[index];
  Stage& stage = *attempts_[slot].stage;
  const auto missing = std::ranges::find_if(
      stage.needs.broadcasts, [&](int id) { return std::ranges::find(executor.loaded, id) == executor.loaded.end(); });
  if (missing == stage.needs.broadcasts.end()) return run(slot);
  const int id = *missing;
  executor.loading[id].emplace_back(slot, attempts_[slot].serial);
  if (executor.loading[id].size() > 1) return;
  if (conf_.is_local()) return finish_loading(index, id);

  const BroadcastOutput& broadcast = *env_.broadcasts.at(id);
  model::Meter meter(env_.model, stage.work, 1);
  broadcast.count_load(meter);
  Host& host = runner_.host(executor.host);
  const Seconds deserialising = meter.take() * (1 + cost(model::Cost::Garbage) * heap_pressure_) * host.slowdown;
  // The n-th executor to ask for a piece finds n holders and picks one, so the driver serves a harmonic number of
  // copies.
  const double fetchers = std::clamp<double>(std::ceil(stage.total), 1, alive_);
  const double copies = fetchers > 1 ? std::log(fetchers) + std::numbers::egamma + 1 / (2 * fetchers) : 1;
  const auto remaining = std::make_shared<int>(2);
  const auto arrive = [this, remaining, deserialising, index, id] {
    if (--*remaining == 0) loop_.after(deserialising, [this, index, id] { finish_loading(index, id); });
  };
  driver_.uplink.start(broadcast.pieces * copies / fetchers, arrive);
  host.downlink.start(broadcast.pieces / env_.scenario.cluster.executors_per_host, arrive);
}

void Scheduler::finish_loading(std::size_t executor, int broadcast) {
  Executor& holder = executors_[executor];
  const auto waiting = holder.loading.extract(broadcast);
  if (waiting.empty()) return;
  const BroadcastOutput& output = *env_.broadcasts.at(broadcast);
  holder.loaded.push_back(broadcast);
  // Pieces that do not fit in storage memory go to disk, but the table must be whole.
  holder.broadcasts +=
      (conf_.is_local() ? output.relation : output.on_executor) + std::min(output.pieces, env_.executor_pool.unified);
  for (const auto& [slot, serial] : waiting.mapped()) {
    if (attempts_[slot].serial == serial) load_broadcasts(slot);
  }
}

}  // namespace joinsim::sim
