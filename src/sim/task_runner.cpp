#include "sim/task_runner.h"

#include <algorithm>

#include "sim/anchor.h"

namespace joinsim::sim {
namespace {

constexpr double kRequestsInFlight = 5;  // ShuffleBlockFetcherIterator

double remote_share(const Fetch& fetch, std::size_t host) {
  return 1 - std::max(fetch.from->share_on(host), fetch.least_local);
}

}  // namespace

void TaskRunner::start(std::size_t slot, const Launch& launch) {
  if (slot >= progress_.size()) progress_.resize(slot + 1);
  Progress& task = progress_[slot];
  ++task.attempt;
  task.fetching = 0;
  task.outstanding = 1;
  task.transfers.clear();
  // A task stands still while it reads or writes a table.
  task.waits = {.storage = storage_time(launch.demand, cluster_, launch.luck) * launch.pace};
  const Seconds duration = launch.demand.cpu.total() * launch.stretch + launch.overhead + task.waits.storage;
  const Seconds overlap = overlapping_cpu(launch) * launch.stretch;
  task.overlap_end = clock_.now() + overlap;
  task.tail = duration - overlap;
  const double load = disk_load(launch);
  start_fetches(slot, launch, overlap, load);
  start_other_transfers(slot, launch, duration, load);
  if (task.fetching == 0) finish_fetching(slot);
}

/// The work that can be done before the last remote block is in.
Seconds TaskRunner::overlapping_cpu(const Launch& launch) const {
  const auto& fetches = launch.demand.fetches;
  const auto remote = [&](const Fetch& fetch) { return fetch.bytes * remote_share(fetch, launch.host) / launch.tasks; };
  Bytes first_windows;
  for (const Fetch& fetch : fetches) first_windows += std::min(remote(fetch), sharing_.window);
  Seconds overlap;
  for (std::size_t i = 0; i < fetches.size(); ++i) {
    const Fetch& fetch = fetches[i];
    if (!(fetch.bytes.value > 0)) continue;
    const Bytes last_request = std::min(remote(fetch), std::max(sharing_.window / kRequestsInFlight, fetch.block));
    const double early = fetch.waits_for_window ? 1 - std::min(1.0, first_windows / std::max(remote(fetch), Bytes(1)))
                                                : 1 - last_request * launch.tasks / fetch.bytes;
    overlap += fetch.streaming_cpu * early;
    if (i + 1 == fetches.size()) break;
    // While one input is sorted, the next has only its first requests under way.
    overlap +=
        std::min(fetch.later_cpu, std::min(remote(fetches[i + 1]), sharing_.window) * launch.tasks / cluster_.network);
  }
  return overlap;
}

/// The bytes' worth of a disk's time that each fetched byte takes. Cached blocks take none, and small blocks far more
/// than their size.
double TaskRunner::disk_load(const Launch& launch) const {
  Bytes stored, fetched, read;
  for (const Fetch& fetch : launch.demand.fetches) {
    stored += fetch.from->total() / static_cast<double>(hosts_.size());
    fetched += fetch.bytes;
    read += fetch.bytes * std::max(1.0, cluster_.smallest_read / std::max(fetch.block, Bytes(1)));
  }
  return fetched.value > 0 ? hosts_[launch.host].cache.share_missed(stored) * (read / fetched) : 0;
}

void TaskRunner::start_fetches(std::size_t slot, const Launch& launch, Seconds overlap, double load) {
  const double all_slots = sharing_.slots_per_host * static_cast<double>(hosts_.size());
  Bytes remote;
  std::array<std::pair<std::size_t, Bytes>, 8> senders;
  std::size_t sender_count = 0;
  for (const Fetch& fetch : launch.demand.fetches) {
    const Bytes from_others = fetch.bytes * remote_share(fetch, launch.host);
    remote += from_others;
    for (const std::size_t sender : fetch.from->fullest()) {
      if (sender == launch.host || !(from_others.value > 0)) continue;
      std::size_t place = 0;
      while (place < sender_count && senders[place].first != sender) ++place;
      if (place == senders.size()) continue;
      sender_count = std::max(sender_count, place + 1);
      senders[place] = {sender, senders[place].second + from_others * fetch.from->share_on(sender) /
                                                            (1 - fetch.from->share_on(launch.host))};
    }
  }
  Host& own = hosts_[launch.host];
  transfer(slot, own.downlink, remote, FetchOverNetwork, sharing_.slots_per_host, overlap);
  for (std::size_t i = 0; i < sender_count; ++i) {
    // A host serves at the pace of the slower of its link and its disk.
    Host& sender = hosts_[senders[i].first];
    const bool is_disk_bound = sender.serving.rate() < sender.uplink.rate() * load;
    transfer(slot, is_disk_bound ? sender.serving : sender.uplink, senders[i].second * (is_disk_bound ? load : 1),
             is_disk_bound ? FetchFromDisk : FetchOverNetwork, all_slots, overlap);
  }
}

void TaskRunner::start_other_transfers(std::size_t slot, const Launch& launch, Seconds duration, double load) {
  const TaskDemand& demand = launch.demand;
  Host& own = hosts_[launch.host];
  Bytes on_own_disk = own.cache.write(demand.shuffle_write + demand.spill_disk + demand.cache_write, loop_.now()),
        on_other_disks;
  on_own_disk += demand.cache_read * own.cache.share_missed(demand.cache_beside);
  on_own_disk += demand.spill_disk * own.cache.share_missed(demand.spill_disk / launch.tasks * sharing_.slots_per_host);
  for (const Fetch& fetch : demand.fetches) {
    on_own_disk += fetch.bytes * load * (1 - remote_share(fetch, launch.host));
    on_other_disks += fetch.bytes * load * remote_share(fetch, launch.host);
  }
  transfer(slot, own.disk, on_own_disk, OnDisk, sharing_.slots_per_host, duration);
  if (on_other_disks.value > 0) {
    const auto hosts = static_cast<double>(hosts_.size());
    transfer(slot, hosts_.average_disk, (on_own_disk + on_other_disks) / hosts, OnDisk, sharing_.slots_per_host * hosts,
             duration);
  }
  transfer(slot, own.storage_read, demand.storage_read, OnStorage, sharing_.slots_per_host, duration);
  transfer(slot, own.storage_write, demand.storage_write, OnStorage, sharing_.slots_per_host, duration);
}

/// A transfer that would be over in time even at its smallest share of the channel needs no event.
void TaskRunner::transfer(std::size_t slot, Channel& channel, Bytes size, Role role, double most_sharers,
                          Seconds hidden_within) {
  if (size * most_sharers / channel.rate() <= hidden_within) return;
  Progress& task = progress_[slot];
  ++(is_fetch(role) ? task.fetching : task.outstanding);
  task.transfers.emplace_back(&channel, role);
  channel.start(size, *this, token(slot, role));
}

void TaskRunner::finish_fetching(std::size_t slot) {
  Progress& task = progress_[slot];
  task.clock_end = std::max(clock_.now(), task.overlap_end) + task.tail;
  clock_.at(task.clock_end, *this, token(slot, Clock));
}

void TaskRunner::cancel(std::size_t slot) {
  if (slot >= progress_.size()) return;
  for (const auto& [channel, role] : progress_[slot].transfers) channel->cancel(*this, token(slot, role));
  progress_[slot].transfers.clear();
  ++progress_[slot].attempt;
}

void TaskRunner::on_event(std::uint64_t token) {
  const std::size_t slot = (token & 0xFFFFFFFF) >> 3;
  const auto role = static_cast<Role>(token & 7);
  Progress& task = progress_[slot];
  if (token >> 32 != task.attempt) return;
  if (is_fetch(role)) {
    if (--task.fetching > 0) return;
    (role == FetchFromDisk ? task.waits.disk : task.waits.network) +=
        std::max(Seconds(), clock_.now() - task.overlap_end);
    return finish_fetching(slot);
  }
  if (--task.outstanding > 0) return;
  (role == OnStorage ? task.waits.storage : task.waits.disk) += clock_.now() - task.clock_end;
  const Waits waits = task.waits;
  done_(slot, waits);
}

}  // namespace joinsim::sim
