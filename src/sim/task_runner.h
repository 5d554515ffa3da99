#pragma once

#include <array>
#include <functional>
#include <vector>

#include "sim/paced_clock.h"
#include "sim/task.h"

namespace joinsim::sim {

/// One attempt, or a batch of tasks that one slot runs back to back.
struct Launch {
  const TaskDemand& demand;
  std::size_t host = 0;
  double tasks = 1;
  double stretch = 1;  // wall time for each second of CPU time
  Seconds overhead;    // on top, while nothing else happens
  double luck = 1;     // how many times longer than usual it waits for the store
  double pace = 1;     // a factor on all its time with the store
};

/// Time that an attempt spent waiting, by what it waited for.
struct Waits {
  Seconds network, disk, storage;
};

/// Plays tasks' demands out on the hosts' links and disks. A task first fetches, computing on what has arrived, then
/// does the rest of its work. Its other reads and writes go on throughout.
class TaskRunner final : private Listener {
 public:
  struct Sharing {
    double slots_per_host = 1;
    Bytes window;  // spark.reducer.maxSizeInFlight
  };
  using Done = std::function<void(std::size_t slot, const Waits& waits)>;

  TaskRunner(EventLoop& loop, Hosts& hosts, Sharing sharing, Done done)
      : loop_(loop),
        hosts_(hosts),
        cluster_(hosts.hardware()),
        sharing_(sharing),
        done_(std::move(done)),
        clock_(loop) {}

  void start(std::size_t slot, const Launch& launch);
  void cancel(std::size_t slot);
  /// Whether it still has shuffle blocks to ask for.
  [[nodiscard]] bool is_fetching(std::size_t slot) const {
    return slot < progress_.size() && (progress_[slot].fetching > 0 || clock_.now() < progress_[slot].overlap_end);
  }
  /// Every running task takes this many times as long from now on.
  void set_crowding(double stretch) { clock_.set_stretch(stretch); }

 private:
  /// What an event or a transfer means to its task.
  enum Role : std::uint8_t { FetchOverNetwork, FetchFromDisk, OnDisk, OnStorage, Clock };
  static bool is_fetch(Role role) { return role == FetchOverNetwork || role == FetchFromDisk; }

  struct Progress {
    std::uint32_t attempt = 0;
    int fetching = 0, outstanding = 0;
    Seconds overlap_end, tail, clock_end;  // on the tasks' clock
    Waits waits;
    std::vector<std::pair<Channel*, Role>> transfers;
  };

  [[nodiscard]] Seconds overlapping_cpu(const Launch& launch) const;
  [[nodiscard]] double disk_load(const Launch& launch) const;
  void start_fetches(std::size_t slot, const Launch& launch, Seconds overlap, double load);
  void start_other_transfers(std::size_t slot, const Launch& launch, Seconds duration, double load);
  void transfer(std::size_t slot, Channel& channel, Bytes size, Role role, double most_sharers, Seconds hidden_within);
  void finish_fetching(std::size_t slot);
  [[nodiscard]] std::uint64_t token(std::size_t slot, Role role) const {
    return std::uint64_t{progress_[slot].attempt} << 32 | slot << 3 | role;
  }
  void on_event(std::uint64_t token) override;

  EventLoop& loop_;
  Hosts& hosts_;
  const scenario::Cluster& cluster_;
  Sharing sharing_;
  Done done_;
  PacedClock clock_;
  std::vector<Progress> progress_;
};

}  // namespace joinsim::sim
