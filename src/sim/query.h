#pragma once

#include <functional>

#include "sim/cluster.h"
#include "sim/driver_heap.h"
#include "sim/stage_graph.h"
#include "sim/task_limits.h"

namespace joinsim::sim {

/// One query's own state, apart from the cluster that it may share with others.
class Query {
 public:
  /// `on_end` runs once, when it has succeeded or failed.
  Query(Cluster& cluster, const Submission& submission, std::function<void()> on_end)
      : env(submission.scenario, cluster.model, cluster.pool, cluster.made, submission.profiles),
        limits(cluster, env),
        driver_heap(cluster, env),
        cluster_(cluster),
        on_end_(std::move(on_end)) {}

  void begin();
  void end();
  void fail(Outcome outcome, Failure failure);
  /// Takes this much of the driver's heap until the query ends. It fails if there is no room, as one that needed `all`.
  void keep_on_driver(Bytes more, Bytes all, const Failure::Cause& cause);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// Runs the action later, unless the query has ended by then.
  void after(Seconds delay, std::function<void()> action);

  Environment env;
  StageGraph graph;
  TaskLimits limits;
  DriverHeap driver_heap;

 private:
  Cluster& cluster_;
  std::function<void()> on_end_;
  Executors::Mark at_start_;
  bool has_ended_ = false;
};

}  // namespace joinsim::sim
