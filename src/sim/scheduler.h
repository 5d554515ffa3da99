#pragma once

#include <optional>
#include <vector>

#include "sim/allocation.h"
#include "sim/broadcast_loader.h"
#include "sim/query.h"
#include "sim/speculation.h"
#include "sim/task_dealer.h"
#include "sim/task_runner.h"

namespace joinsim::sim {

/// Gives the tasks of every running query to slots, first come first served, and deals with what becomes of them
/// (TaskSchedulerImpl).
class Scheduler {
 public:
  explicit Scheduler(Cluster& cluster);

  void admit(Query& query) { queries_.push_back(&query); }
  /// Stops what an ended query still runs, and frees what it held on the executors.
  void withdraw(Query& query);

  /// Its tasks start once the stages that it waits for have ended.
  void submit(Stage& stage);

 private:
  void unblock(Stage& stage);
  void end_stage(Stage& stage);
  void offer();

  void begin(std::size_t slot);
  void run(std::size_t slot);
  void finish(std::size_t slot, const Waits& waits);
  void release(std::size_t slot);
  void abandon(std::size_t slot);
  void requeue(std::size_t slot, int failures);

  void retry(std::size_t slot, const Shortage& shortage);
  void lose_executor(std::size_t index, const Shortage& shortage);
  void lose_hosts(int count);
  void lose_output(const std::vector<std::size_t>& executors);

  Cluster& cluster_;
  Executors& executors_;
  std::vector<Query*> queries_;
  ActiveStages active_;
  std::optional<DynamicAllocation> allocation_;
  std::optional<Speculation> speculation_;
  TaskDealer dealer_;
  BroadcastLoader loader_;
  TaskRunner runner_;
  std::uint64_t serial_ = 0;
  double running_ = 0, computing_ = 0;  // see CpuLoad
};

}  // namespace joinsim::sim
