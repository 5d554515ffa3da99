#pragma once

#include <functional>
#include <map>

#include "planner/staged_plan.h"
#include "sim/broadcast_job.h"
#include "sim/scheduler.h"

namespace joinsim::sim {

/// The driver's loop for one query: starts stages as the plan releases them, and tells the plan what they measured.
class QueryRun {
 public:
  /// Books the query's start on the cluster's clock. `on_end` runs when it has succeeded or failed.
  QueryRun(Cluster& cluster, Scheduler& scheduler, const Submission& submission, std::function<void()> on_end);

  /// Call it once, after the clock has stopped.
  Prediction summary();

 private:
  void begin();
  void leave_cluster();
  void advance();
  void start(const NodePtr& query_stage);
  Stage& add_stage(const StepPtr& step, const StageNeeds& needs, const NodePtr& root);
  void submit(Stage& stage);
  void run_before(Stage& stage, const NodePtr& root, const char* purpose);
  void report(int id, planner::StageStatistics statistics);

  Cluster& cluster_;
  Scheduler& scheduler_;
  std::function<void()> on_end_;
  Query query_;
  Environment& env_;
  Conf conf_;  // the planner's view: with dynamic allocation, the default parallelism changes
  planner::StagedPlan plan_;
  BroadcastBuilder broadcasts_;
  std::map<int, int> stage_ids_;  // by the id of its QueryStage
  bool is_planning_ = false, has_final_stage_ = false;
};

}  // namespace joinsim::sim
