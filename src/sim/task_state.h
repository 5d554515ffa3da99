#pragma once

#include <functional>

#include "model/compression.h"
#include "sim/task.h"

namespace joinsim::sim {

/// How an operator's rows compress when it spills them.
using SpillCurve = std::function<const model::CompressionCurve&()>;

/// One task's account while its operators are priced: its work, and its share of memory (TaskMemoryManager).
class TaskState {
 public:
  TaskState(model::Meter work_meter, TaskDemand& task_demand, Bytes share, Bytes page)
      : meter(work_meter), demand(task_demand), share_(share), page_(page) {}

  /// Books the work metered since the last call.
  void charge(Activity activity);
  /// Books it as a wait for the store.
  void charge_store_wait() { demand.store_wait += meter.take(); }
  /// Books time that the scenario states.
  void charge_stated(Activity activity, Seconds time);

  /// Prices what `body` prices, as if it ran `times` times in a row, or only that part of once.
  void price_times(double times, const std::function<void()>& body);

  /// Work from now on no longer follows the last fetch block by block.
  void end_stream() { is_streaming_ = false; }
  void begin_fetch(const Fetch& fetch);

  /// Passes records through a sorter, which spills whenever it is full. Returns the number of runs.
  double sort(double records, SorterLayout layout, const SpillCurve& spilled);

  /// The shuffle writer's sorter. If it spills at all it spills everything, and its runs are joined still compressed.
  void sort_shuffle_output(const model::Rows& rows, Bytes compressed);

  /// Takes memory that cannot be spilled, after spilling what can. False if it is still refused.
  bool reserve(Bytes peak, Bytes kept);

  [[nodiscard]] Bytes page() const { return page_; }
  [[nodiscard]] Bytes share() const { return share_; }
  [[nodiscard]] Bytes unreserved() const { return share_ - reserved_; }

  model::Meter meter;
  TaskDemand& demand;

 private:
  /// A sorter's last run, which stays in memory until another operator needs the room.
  struct HeldRun {
    Bytes memory;
    double records = 0;
    const SpillCurve* spilled = nullptr;
  };

  /// How many of the records a sorter can hold at once, after spilling others if need be.
  double run_length(double records, SorterLayout layout);
  void make_room(Bytes needed);
  void spill(double records, double runs, Bytes memory, const SpillCurve& spilled);
  void note_peak(Bytes extra);

  Bytes share_, page_, reserved_, held_;
  std::array<HeldRun, 4> held_runs_;
  std::size_t held_count_ = 0;
  bool is_streaming_ = false;
};

}  // namespace joinsim::sim
