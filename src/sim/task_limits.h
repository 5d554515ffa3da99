#pragma once

#include <optional>

#include "sim/cluster.h"

namespace joinsim::sim {

/// Holds one query's tasks to the executors' memory and the hosts' disks, and notes how close they come.
class TaskLimits {
 public:
  TaskLimits(Cluster& cluster, Environment& environment) : cluster_(cluster), env_(environment) {}

  /// Of a task that was priced with this share of execution memory.
  void note_memory(const TaskDemand& demand, Bytes share);
  void note_disk();

  /// Checks or books what the slot's attempt needs. One that does not fit is given a shortage.
  void claim_heap(std::size_t slot);
  void claim_disk(std::size_t slot);

  /// The failure of a stage whose Python workers overflow an executor's container, or their own allowance.
  std::optional<Failure> check_container(const Stage& stage);
  std::optional<Failure> check_python_cap(const Stage& stage);

  /// The setting or scenario key that would give more of what ran short.
  [[nodiscard]] std::string setting_behind(const Shortage& shortage) const;

 private:
  [[nodiscard]] const Setting& execution_memory_setting() const;

  Cluster& cluster_;
  Environment& env_;

  // The largest needs so far, so that margins are only rewritten when they change.
  Bytes worst_heap_, worst_disk_;
  double worst_task_memory_ = 0, worst_table_memory_ = 0;
};

}  // namespace joinsim::sim
