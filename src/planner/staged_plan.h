#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/aqe_note.h"
#include "planner/estimate.h"
#include "planner/stage_statistics.h"

namespace joinsim::planner {

/// A query as it runs: cuts the plan into stages, and with AQE plans again as they finish (AdaptiveSparkPlanExec).
class StagedPlan {
 public:
  StagedPlan(const NodePtr& optimized, const Conf& conf);

  /// For one of the subqueries in its expressions, which is planned apart and shares its stages.
  [[nodiscard]] StagedPlan subquery_plan(const Subquery& subquery) const;

  [[nodiscard]] bool is_adaptive() const { return is_adaptive_; }
  [[nodiscard]] const NodePtr& initial_plan() const { return initial_; }
  [[nodiscard]] const NodePtr& current_plan() const { return physical_; }
  /// A rule that sees the same shuffle again notes it again.
  [[nodiscard]] const std::vector<AqeNote>& notes() const { return notes_; }

  /// The QueryStage nodes that can start now and have not been handed out, broadcasts first.
  std::vector<NodePtr> start_stages();

  void finish_stage(int id, StageStatistics statistics) { shared_->finished.add(id, std::move(statistics)); }
  /// Whether it has started that stage, or reuses it.
  [[nodiscard]] bool uses_stage(int id) const { return used_stages_.contains(id); }

  /// Plans again with what has finished, and keeps the new plan unless it costs more.
  void replan();

  /// The last stage, once every stage that it reads has finished; until then null.
  NodePtr final_stage();

 private:
  struct Cut {
    NodePtr plan;
    bool is_ready = true;  // every stage in it has finished
  };

  /// What a query has in common with its subqueries (AdaptiveExecutionContext).
  struct SharedStages {
    FinishedStages finished;
    std::map<std::string, int> ids_by_content;
    int next_id = 0;
  };

  Cut cut_stages(const NodePtr& node, bool may_shuffle, std::vector<NodePtr>& started);
  NodePtr stage_for(const NodePtr& exchange, std::vector<NodePtr>& started);
  NodePtr with_reads_optimized(const NodePtr& plan);
  [[nodiscard]] bool is_ready(const NodePtr& node, bool only_broadcasts) const;
  [[nodiscard]] NodePtr with_stages_as_leaves() const;
  [[nodiscard]] NodePtr reoptimized(const NodePtr& logical) const;
  [[nodiscard]] std::pair<int, int> cost(const NodePtr& physical) const;
  void note_changed_joins(const NodePtr& next);

  const Conf& conf_;
  NodePtr logical_, physical_, initial_;
  bool is_adaptive_, may_reuse_;
  std::shared_ptr<SharedStages> shared_ = std::make_shared<SharedStages>();
  const FinishedStages& finished_ = shared_->finished;
  std::shared_ptr<Estimator> estimator_ = std::make_shared<Estimator>(conf_, &finished_);
  std::set<int> used_stages_;
  std::vector<AqeNote> notes_;
};

/// AQE's hints for a join whose inputs have finished (DynamicJoinSelection).
NodePtr with_dynamic_hints(const NodePtr& logical, const FinishedStages& stages, const Conf& conf);

}  // namespace joinsim::planner
