#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "sim/stage.h"

namespace joinsim::sim {

/// What a slot is running: one attempt at a task, or a batch of tasks back to back.
struct Attempt {
  Stage* stage = nullptr;  // null while the slot is free
  TaskId task;
  double tasks = 1;  // more for a batch
  TaskDemand demand;
  Seconds start, cpu, overhead, broadcast_wait;
  double slowdown = 1, luck = 1;  // the first includes the second
  double pace = 1;                // that a log gives it. `slowdown` and `overhead` include it
  double computing = 0;           // the share of its time for which it needs a CPU
  Bytes spill_on_disk, disk_held;
  double most_shuffle_rows = 0;
  bool is_speculative = false;
  std::optional<std::size_t> twin;  // the slot of the task's other attempt
  std::uint64_t serial = 0;         // tells an event that was meant for an earlier attempt

  /// Wall time for each second of CPU time. Time that the scenario states already includes any stalls.
  [[nodiscard]] double stretch(double stall) const {
    return slowdown * (1 + stall * (1 - demand.elsewhere / std::max(cpu, Seconds(1e-12))));
  }
};

}  // namespace joinsim::sim
