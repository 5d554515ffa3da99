#pragma once

#include <map>
#include <string>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/aqe_note.h"
#include "planner/stage_statistics.h"

namespace joinsim::planner {

/// A query as it runs: cuts the plan into stages, and with AQE plans again as they finish (AdaptiveSparkPlanExec).
class StagedPlan {
 public:
  StagedPlan(const NodePtr& optimized, const Conf& conf);

  [[nodiscard]] bool is_adaptive() const { return is_adaptive_; }
  [[nodiscard]] const NodePtr& initial_plan() const { return initial_; }
  [[nodiscard]] const NodePtr& current_plan() const { return physical_; }
  /// A rule that sees the same shuffle again notes it again.
  [[nodiscard]] const std::vector<AqeNote>& notes() const { return notes_; }

  /// The QueryStage nodes that can start now and have not been handed out, broadcasts first.
  std::vector<NodePtr> start_stages();

  void finish_stage(int id, StageStatistics statistics) { finished_.add(id, std::move(statistics)); }

  /// Plans again with what has finished, and keeps the new plan unless it costs more.
  void replan();

  /// The last stage, once every stage that it reads has finished; until then null.
  NodePtr final_stage();

 private:
  struct Cut {
    NodePtr plan;
    bool is_ready = true;  // every stage in it has finished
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
  FinishedStages finished_;
  std::map<std::string, int> ids_by_content_;
  int next_id_ = 0;
  std::vector<AqeNote> notes_;
};

/// AQE's hints for a join whose inputs have finished (DynamicJoinSelection).
NodePtr with_dynamic_hints(const NodePtr& logical, const FinishedStages& stages, const Conf& conf);

}  // namespace joinsim::planner
