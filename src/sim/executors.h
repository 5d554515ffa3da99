#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "conf/conf.h"
#include "sim/attempt.h"
#include "sim/hosts.h"

namespace joinsim::sim {

struct Executor {
  std::size_t host = 0;
  bool is_alive = false, is_restarting = false, holds_shuffle_output = false;
  Seconds since, idle_since;
  int running = 0;

  Bytes broadcasts;
  std::vector<const BroadcastOutput*> loaded;
  std::map<const BroadcastOutput*, std::vector<std::pair<std::size_t, std::uint64_t>>> loading;  // slots and serials
};

/// An application's executors as they come and go, and their slots. Slots are numbered executor by executor.
class Executors {
 public:
  /// Starts those that `conf` asks for. Throws an InputError if they are too many to simulate.
  Executors(EventLoop& loop, Hosts& hosts, const Conf& conf);

  /// A new one, in the place of one that has left, or else on the next host with room.
  void add();
  /// When each of those that were on their way at the start arrives, and then calls for welcome().
  [[nodiscard]] const std::vector<Seconds>& arrivals() const { return arrivals_; }
  void welcome() {
    --on_their_way_;
    add();
  }
  /// Its slots take no more tasks. Those that it is running are the caller's to end.
  void remove(std::size_t index);
  /// Removes one that has died. Another takes its place after a while, and then `on_arrival` runs.
  void restart(std::size_t index, std::function<void()> on_arrival);

  [[nodiscard]] std::size_t size() const { return executors_.size(); }
  [[nodiscard]] int alive() const { return alive_; }
  [[nodiscard]] int expected() const { return alive_ + on_their_way_; }
  [[nodiscard]] int restarting() const { return restarting_; }
  Executor& operator[](std::size_t index) { return executors_[index]; }

  [[nodiscard]] std::size_t slots_each() const { return slots_each_; }
  [[nodiscard]] double slots_per_host() const;
  /// Of the hosts that have a live executor.
  [[nodiscard]] double vcpus() const;
  [[nodiscard]] double live_slots() const { return alive_ * static_cast<double>(slots_each_); }
  [[nodiscard]] std::size_t all_slots() const { return attempts_.size(); }
  [[nodiscard]] std::size_t free_slots() const { return free_.size(); }
  [[nodiscard]] std::size_t index_of(std::size_t slot) const { return slot / slots_each_; }
  Executor& of_slot(std::size_t slot) { return executors_[index_of(slot)]; }
  Attempt& attempt(std::size_t slot) { return attempts_[slot]; }

  /// Puts the free slots in the order in which Spark deals tasks: round the hosts and their executors, idlest first.
  void spread_free_slots();
  /// The slot that has been free for longest. There must be one.
  std::size_t take_slot();
  std::optional<std::size_t> take_slot_away_from(std::size_t host);
  /// Ends the slot's attempt, and gives back the memory and disk space that it held.
  void release(std::size_t slot);

  /// Spark's default parallelism, which follows the executors that dynamic allocation has brought.
  [[nodiscard]] int parallelism() const { return parallelism_; }

  /// A moment from which to count what the application holds.
  struct Mark {
    Seconds core_time, host_time;
    int alive = 0;
    std::size_t arrivals = 0;
  };
  [[nodiscard]] Mark mark() const { return {core_time(), host_time(), alive_, alive_after_arrivals_.size()}; }
  [[nodiscard]] Seconds core_time_since(const Mark& mark) const { return core_time() - mark.core_time; }
  [[nodiscard]] Seconds host_time_since(const Mark& mark) const { return host_time() - mark.host_time; }
  [[nodiscard]] int peak_since(const Mark& mark) const;

 private:
  void revive(std::size_t index);
  void count_on_host(std::size_t host, int change);
  [[nodiscard]] Seconds core_time() const;
  [[nodiscard]] Seconds host_time() const;

  EventLoop& loop_;
  Hosts& hosts_;
  std::size_t slots_each_;
  int cores_each_, parallelism_;
  bool parallelism_follows_;

  std::vector<Executor> executors_;
  std::vector<Attempt> attempts_;  // by slot
  std::deque<std::size_t> free_;
  std::vector<Seconds> arrivals_;
  int alive_ = 0, restarting_ = 0, on_their_way_ = 0;
  std::vector<int> alive_after_arrivals_;
  std::vector<int> alive_on_host_;
  int hosts_in_use_ = 0;
  Seconds past_core_time_, past_host_time_, hosts_counted_at_;
};

}  // namespace joinsim::sim
