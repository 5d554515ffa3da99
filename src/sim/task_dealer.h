#pragma once

#include "sim/allocation.h"
#include "sim/cluster.h"

namespace joinsim::sim {

/// Fills a slot with a stage's next task, or with a batch of them, and prices what they need.
class TaskDealer {
 public:
  TaskDealer(Cluster& cluster, const std::optional<DynamicAllocation>& allocation)
      : cluster_(cluster), allocation_(allocation), worst_slowdown_(cluster.hosts.worst_slowdown()) {}

  void deal(Stage& stage, Attempt& attempt);

 private:
  [[nodiscard]] double batch_size(const Stage& stage) const;
  [[nodiscard]] double tasks_within_disk(const TaskDemand& each) const;
  [[nodiscard]] double tasks_sharing_memory(const Attempt& attempt, std::size_t run) const;
  const TaskDemand& demand_of(const Attempt& attempt, std::size_t run);
  void add_tasks(Attempt& attempt, std::size_t run, double tasks);

  Cluster& cluster_;
  const std::optional<DynamicAllocation>& allocation_;
  double worst_slowdown_;
};

}  // namespace joinsim::sim
