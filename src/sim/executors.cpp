#include "sim/executors.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "sim/simulate.h"

namespace joinsim::sim {

Executors::Executors(EventLoop& loop, Hosts& hosts, const Conf& conf)
    : loop_(loop),
      hosts_(hosts),
      slots_each_(conf.slots_per_executor()),
      cores_each_(conf.executor_cores()),
      parallelism_(conf.default_parallelism()),
      parallelism_follows_(conf.is_elastic() && !conf.is_set(spark::kDefaultParallelism)) {
  const int wanted = conf.executors();
  if (wanted > kMaxExecutors || wanted * static_cast<double>(slots_each_) > kMaxSlots) {
    throw InputError("conf", fmt::format("the cluster is over the limit of {} executors or {} task slots",
                                         format_count(kMaxExecutors), format_count(kMaxSlots)));
  }
  attempts_.reserve(wanted * slots_each_);
  // Dynamic allocation had asked for them on top of those that were up at the start.
  const int at_start = conf.is_set(spark::kExecutorInstances) ? conf.get(spark::kExecutorInstances) : wanted;
  arrivals_ = conf.is_local() ? std::vector<Seconds>() : hosts.hardware().arrivals;
  arrivals_.resize(
      std::min<std::size_t>(arrivals_.size(), conf.is_elastic() ? conf.get(spark::kMaxExecutors) - at_start : wanted));
  on_their_way_ = static_cast<int>(arrivals_.size());
  while (alive_ < std::max(wanted - on_their_way_, conf.is_elastic() ? at_start : 0)) add();
}

void Executors::add() {
  const auto is_gone = [](const Executor& executor) { return !executor.is_alive && !executor.is_restarting; };
  if (alive_ < std::ssize(executors_)) {
    if (const auto gone = std::ranges::find_if(executors_, is_gone); gone != executors_.end())
      return revive(gone - executors_.begin());
  }
  const scenario::Cluster& hardware = hosts_.hardware();
  const std::size_t host =
      hardware.hosts ? executors_.size() % *hardware.hosts : executors_.size() / hardware.executors_per_host;
  if (host == hosts_.size()) hosts_.add();
  executors_.push_back({host});
  attempts_.resize(executors_.size() * slots_each_);
  revive(executors_.size() - 1);
}

void Executors::revive(std::size_t index) {
  executors_[index] = {
      .host = executors_[index].host, .is_alive = true, .since = loop_.now(), .idle_since = loop_.now()};
  for (std::size_t slot = 0; slot < slots_each_; ++slot) free_.push_back(index * slots_each_ + slot);
  alive_after_arrivals_.push_back(++alive_);
  count_on_host(executors_[index].host, 1);
  if (parallelism_follows_) parallelism_ = std::max(2, alive_ * cores_each_);
}

void Executors::remove(std::size_t index) {
  Executor& executor = executors_[index];
  executor.is_alive = false;
  --alive_;
  count_on_host(executor.host, -1);
  past_core_time_ += (loop_.now() - executor.since) * cores_each_;
  std::erase_if(free_, [&](std::size_t slot) { return index_of(slot) == index; });
}

void Executors::restart(std::size_t index, std::function<void()> on_arrival) {
  remove(index);
  executors_[index].is_restarting = true;
  ++restarting_;
  loop_.after(hosts_.hardware().executor_startup, [this, index, on_arrival = std::move(on_arrival)] {
    --restarting_;
    revive(index);
    on_arrival();
  });
}

void Executors::count_on_host(std::size_t host, int change) {
  past_host_time_ = host_time();
  hosts_counted_at_ = loop_.now();
  alive_on_host_.resize(hosts_.size());
  hosts_in_use_ -= alive_on_host_[host] > 0 ? 1 : 0;
  hosts_in_use_ += (alive_on_host_[host] += change) > 0 ? 1 : 0;
}

/// A cluster of so many hosts is paid for whole. Otherwise a host goes when its last executor does.
Seconds Executors::host_time() const {
  return past_host_time_ + (loop_.now() - hosts_counted_at_) * hosts_.hardware().hosts.value_or(hosts_in_use_);
}

double Executors::vcpus() const {
  const auto each = hosts_.hardware().vcpus;
  return each ? static_cast<double>(*each) * hosts_in_use_ : live_slots();
}

void Executors::spread_free_slots() {
  std::vector<int> on_executor(executors_.size()), on_host(hosts_.size());
  std::vector<std::pair<std::int64_t, std::size_t>> turns;
  turns.reserve(free_.size());
  for (const std::size_t slot : free_) turns.emplace_back(of_slot(slot).running + on_executor[index_of(slot)]++, slot);
  std::ranges::sort(turns);
  for (auto& [turn, slot] : turns) turn = turn << 32 | on_host[of_slot(slot).host]++;
  std::ranges::sort(turns);
  std::ranges::transform(turns, free_.begin(), [](const auto& turn) { return turn.second; });
}

double Executors::slots_per_host() const {
  return static_cast<double>(slots_each_) * hosts_.hardware().executors_per_host;
}

std::size_t Executors::take_slot() {
  const std::size_t slot = free_.front();
  free_.pop_front();
  return slot;
}

std::optional<std::size_t> Executors::take_slot_away_from(std::size_t host) {
  const auto spare = std::ranges::find_if(free_, [&](std::size_t slot) { return of_slot(slot).host != host; });
  if (spare == free_.end()) return std::nullopt;
  const std::size_t slot = *spare;
  free_.erase(spare);
  return slot;
}

void Executors::release(std::size_t slot) {
  Attempt& attempt = attempts_[slot];
  Executor& executor = of_slot(slot);
  --executor.running;
  executor.idle_since = loop_.now();
  hosts_[executor.host].disk_used -= std::exchange(attempt.disk_held, {});
  if (attempt.twin) attempts_[*attempt.twin].twin.reset();
  attempt.twin.reset();
  attempt.stage = nullptr;
  attempt.serial = 0;
  if (executor.is_alive) free_.push_back(slot);
}

int Executors::peak_since(const Mark& mark) const {
  int peak = mark.alive;
  for (std::size_t i = mark.arrivals; i < alive_after_arrivals_.size(); ++i)
    peak = std::max(peak, alive_after_arrivals_[i]);
  return peak;
}

Seconds Executors::core_time() const {
  Seconds total = past_core_time_;
  for (const auto& executor : executors_)
    total += executor.is_alive ? (loop_.now() - executor.since) * cores_each_ : Seconds();
  return total;
}

}  // namespace joinsim::sim
