#pragma once

#include <deque>
#include <functional>
#include <map>

#include "plan/labels.h"
#include "planner/staged_plan.h"
#include "sim/anchor.h"
#include "sim/broadcast_job.h"
#include "sim/scheduler.h"

namespace joinsim::sim {

/// The driver's loop for one query: starts stages as the plan releases them, and tells the plan what they measured.
class QueryRun {
 public:
  /// `on_end` runs when it has succeeded or failed.
  QueryRun(Cluster& cluster, Scheduler& scheduler, const Submission& submission, std::function<void()> on_end);

  void begin_after(Seconds delay) {
    cluster_.loop.after(delay, [this] { begin(); });
  }

  [[nodiscard]] bool has_failed() const { return env_.prediction.outcome != Outcome::Ok; }

  /// Call it once, after the clock has stopped.
  Prediction summary();

 private:
  /// The query, or one of its subqueries. Each plans its own stages.
  struct Job {
    planner::StagedPlan plan;
    NodePtr logical;  // of a subquery
    SubqueryResult result;
    bool is_planning = false, has_final_stage = false, has_ended = false;
    std::vector<std::function<void()>> waiting;
  };

  void begin();
  void start_jobs();
  void keep_map_statuses(Stage& stage, int partitions);
  void leave_cluster();
  void settle_caches(const Stage& stage);
  void advance(Job& job);
  void start(const NodePtr& query_stage, Job& job);
  void start_final(const NodePtr& root, Job& job);
  Stage& add_stage(const StepPtr& step, const StageNeeds& needs, const NodePtr& root, StageEnd end,
                   const scenario::LoggedStage* logged);
  [[nodiscard]] Seconds replanning() const;
  void submit(Stage& stage, Job& job);
  void run_before(Stage& stage, const NodePtr& root, const char* purpose, Job& job);
  void report(int id, planner::StageStatistics statistics);
  Job& job_of(const Subquery& subquery);
  void after_subqueries(const NodePtr& root, const std::function<void()>& action);
  NodePtr as_it_ran(const NodePtr& node, std::map<NodePtr, NodePtr>& subqueries, Prediction& prediction);

  Cluster& cluster_;
  Scheduler& scheduler_;
  std::function<void()> on_end_;
  std::vector<std::string> uncached_;
  Query query_;
  Environment& env_;
  Conf conf_;             // the planner's view: with dynamic allocation, the default parallelism changes
  std::deque<Job> jobs_;  // the query's own comes first
  planner::StagedPlan& plan_;
  BroadcastBuilder broadcasts_;
  std::map<int, int> stage_ids_;  // by the id of its QueryStage
  Anchor anchor_;
  std::optional<int> last_ended_;
};

}  // namespace joinsim::sim
