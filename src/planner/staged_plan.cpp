#include "planner/staged_plan.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "plan/print.h"
#include "plan/subqueries.h"
#include "planner/estimate.h"
#include "planner/physical.h"
#include "planner/propagate_empty.h"
#include "planner/shuffle_reads.h"
#include "planner/use_row_bounds.h"

namespace joinsim::planner {
namespace {

NodePtr copied_if_seen(const NodePtr& node, std::unordered_set<const Node*>& seen) {
  const NodePtr own = seen.insert(node.get()).second ? node : std::make_shared<Node>(*node);
  return map_children(own, [&](const NodePtr& child) { return copied_if_seen(child, seen); });
}

/// A rule may use one part in two places, and each place gets stages of its own.
NodePtr without_shared_parts(const NodePtr& plan) {
  std::unordered_set<const Node*> seen;
  return copied_if_seen(plan, seen);
}

/// Exchanges and sorts stand for no logical node, so they take the one beneath them.
NodePtr logical_link(const NodePtr& physical) {
  return physical->logical || physical->children.empty() ? physical->logical : logical_link(physical->child());
}

/// For each logical node that has a stage, the highest physical node that stands for it.
void find_planned_parts(const NodePtr& node, std::map<NodePtr, NodePtr>& highest, std::map<NodePtr, NodePtr>& staged) {
  if (node->logical) highest.try_emplace(node->logical, node);
  if (node->is<QueryStage>()) {
    staged.try_emplace(node->logical, highest[node->logical]);
    return;
  }
  for (const auto& child : node->children) find_planned_parts(child, highest, staged);
}

/// Marks each exchange that equals an earlier one, in subqueries too (ReuseExchangeAndSubquery).
class ReuseMarker {
 public:
  NodePtr marked(const NodePtr& node) {
    if (node->is<Exchange, Broadcast>()) {
      const auto [entry, is_new] = seen_.try_emplace(canonical_string(node), seen_.size());
      if (!is_new) return make_node(QueryStage{entry->second, true}, {node});
    }
    return with_subquery_plans(map_children(node, [&](const NodePtr& child) { return marked(child); }),
                               [&](const Subquery& subquery) {
                                 NodePtr& plan = subqueries_[subquery.logical];
                                 return plan ? plan : plan = marked(subquery.plan);
                               });
  }

 private:
  std::map<std::string, int> seen_;
  std::map<NodePtr, NodePtr> subqueries_;
};

/// Only a plan that scans some table twice can repeat an exchange.
bool scans_a_table_twice(const NodePtr& plan) {
  std::set<std::string> tables;
  bool is_repeated = false;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    if (const auto* scan = node->as<Scan>()) is_repeated |= !tables.insert(scan->table->name).second;
  });
  return is_repeated;
}

/// A subquery is planned once, however often AQE plans the query around it. Its result goes to the driver.
NodePtr with_subqueries_planned(const NodePtr& logical, const Conf& conf) {
  Estimator estimator(conf);
  std::map<NodePtr, std::pair<NodePtr, NodePtr>> planned;
  return transform_subqueries(logical, [&](const ExprPtr& expr) {
    Subquery subquery = *expr->as<Subquery>();
    auto& [own, physical] = planned[subquery.plan];
    if (!own) own = without_shared_parts(subquery.plan);
    if (!physical) physical = plan_for_driver(own, conf, estimator);
    subquery.logical = own;
    subquery.plan = physical;
    return make_expr(std::move(subquery), expr->type);
  });
}

std::map<int, const Join*> joins_by_number(const NodePtr& physical) {
  std::map<int, const Join*> joins;
  transform_above_stages(physical, [&](const NodePtr& node) {
    if (const auto* join = node->as<Join>()) joins.try_emplace(join->number, join);
    return node;
  });
  return joins;
}

/// ValidateSparkPlan: only the join that it was built for can read a broadcast.
bool misplaces_a_broadcast(const NodePtr& node, bool is_build_side = false) {
  if (node->is<QueryStage>()) return node->child()->is<Broadcast>() && !is_build_side;
  const auto* join = node->as<Join>();
  return std::ranges::any_of(node->children, [&](const NodePtr& child) {
    const bool is_built = join != nullptr && join->build && child == node->child(*join->build);
    return misplaces_a_broadcast(child, is_built);
  });
}

}  // namespace

StagedPlan::StagedPlan(const NodePtr& optimized, const Conf& conf)
    : conf_(conf),
      logical_(with_subqueries_planned(without_shared_parts(optimized), conf)),
      physical_(plan_physical(logical_, conf)),
      initial_(physical_),
      is_adaptive_(
          conf.get(spark::kAdaptiveEnabled) &&
          any_node(physical_,
                   [](const Node& node) { return node.is<Exchange, Broadcast>() || !subqueries_of(node).empty(); })),
      may_reuse_(conf.get(spark::kExchangeReuse) && scans_a_table_twice(physical_)) {
  if (!is_adaptive_ && may_reuse_) initial_ = ReuseMarker().marked(physical_);
}

StagedPlan StagedPlan::subquery_plan(const Subquery& subquery) const {
  StagedPlan own = *this;
  own.logical_ = subquery.logical;
  own.initial_ = own.physical_ = subquery.plan;
  own.used_stages_.clear();
  own.notes_.clear();
  return own;
}

std::vector<NodePtr> StagedPlan::start_stages() {
  std::vector<NodePtr> started;
  physical_ = cut_stages(physical_, is_adaptive_ || is_ready(physical_, true), started).plan;
  std::stable_partition(started.begin(), started.end(),
                        [](const NodePtr& stage) { return stage->child()->is<Broadcast>(); });
  return started;
}

/// Without AQE, a job is submitted whole, and only once every broadcast in it is built.
StagedPlan::Cut StagedPlan::cut_stages(const NodePtr& node, bool may_shuffle, std::vector<NodePtr>& started) {
  if (node->is<QueryStage>()) return {node, finished_.of(*node) != nullptr};
  if (node->is<Broadcast>()) may_shuffle = is_adaptive_ || is_ready(node->child(), true);
  Cut result;
  result.plan = map_children(node, [&](const NodePtr& child) {
    const Cut below = cut_stages(child, may_shuffle, started);
    result.is_ready = result.is_ready && below.is_ready;
    return below.plan;
  });
  if (!node->is<Exchange, Broadcast>()) return result;
  if (!result.is_ready || !may_shuffle) return {result.plan, false};
  const NodePtr stage = stage_for(result.plan, started);
  return {stage, finished_.of(*stage) != nullptr};
}

NodePtr StagedPlan::stage_for(const NodePtr& exchange, std::vector<NodePtr>& started) {
  if (may_reuse_) {
    const auto [entry, is_new] = shared_->ids_by_content.try_emplace(canonical_string(exchange), shared_->next_id);
    used_stages_.insert(entry->second);
    if (!is_new) return make_node(QueryStage{entry->second, true}, {exchange}, logical_link(exchange));
  }
  const NodePtr optimized = with_children(exchange, {with_reads_optimized(exchange->child())});
  used_stages_.insert(shared_->next_id);
  return started.emplace_back(make_node(QueryStage{shared_->next_id++}, {optimized}, logical_link(exchange)));
}

NodePtr StagedPlan::with_reads_optimized(const NodePtr& plan) {
  if (!is_adaptive_) return plan;
  NodePtr result = plan;
  for (const auto rule : {split_skewed_rebalances, coalesce_partitions, read_locally}) {
    std::vector<AqeNote> notes;
    const NodePtr next = rule(result, {conf_, finished_, notes});
    if (next == result || !meets_requirements(next, conf_)) continue;
    result = next;
    notes_.insert(notes_.end(), notes.begin(), notes.end());
  }
  return result;
}

bool StagedPlan::is_ready(const NodePtr& node, bool only_broadcasts) const {
  if (node->is<QueryStage>())
    return finished_.of(*node) != nullptr || (only_broadcasts && node->child()->is<Exchange>());
  if (node->is<Broadcast>() || (node->is<Exchange>() && !only_broadcasts)) return false;
  return std::ranges::all_of(node->children, [&](const NodePtr& child) { return is_ready(child, only_broadcasts); });
}

NodePtr StagedPlan::final_stage() {
  if (!is_ready(physical_, false)) return nullptr;
  // A cache must have the partitions that its readers are planned with (canChangeCachedPlanOutputPartitioning).
  const auto* write = physical_->as<Write>();
  if (write != nullptr && is_cache_format(write->format) && !write->hides_size) return physical_;
  return physical_ = with_reads_optimized(physical_);
}

void StagedPlan::replan() {
  if (!is_adaptive_) return;
  estimator_->forget_unfinished();
  const NodePtr logical = reoptimized(with_stages_as_leaves());
  std::vector<AqeNote> notes;
  const NodePtr physical = split_skewed_joins(plan_for_driver(logical, conf_, *estimator_), {conf_, finished_, notes});
  if (misplaces_a_broadcast(physical) || cost(physical) > cost(physical_)) return;
  notes_.insert(notes_.end(), notes.begin(), notes.end());
  note_changed_joins(physical);
  logical_ = logical;
  physical_ = physical;
}

NodePtr StagedPlan::with_stages_as_leaves() const {
  std::map<NodePtr, NodePtr> highest, staged;
  find_planned_parts(physical_, highest, staged);
  return transform_down(logical_, [&](const NodePtr& node) {
    const auto found = staged.find(node);
    if (found == staged.end()) return node;
    return make_node(Planned{node->is<Planned>() ? node->as<Planned>()->logical : node, found->second});
  });
}

NodePtr StagedPlan::reoptimized(const NodePtr& logical) const {
  Estimator& estimator = *estimator_;
  const auto measured_rows = [&](const NodePtr& node) -> std::optional<Magnitude> {
    if (node->is<Empty>()) return 0;
    return node->is<Planned>() && estimator.of(node).is_runtime ? estimator.of(node).rows : std::nullopt;
  };
  const auto has_null_key = [&](const NodePtr& node) {
    const StageStatistics* statistics = node->is<Planned>() ? finished_.of(*node->as<Planned>()->physical) : nullptr;
    return statistics != nullptr && statistics->has_null_key;
  };
  const RowKnowledge known{[&](const NodePtr& node) { return measured_rows(node) == 0; },
                           [&](const NodePtr& node) { return measured_rows(node) > 0; }, has_null_key};
  const RowsOfStage counted = [&](const NodePtr& stage) {
    return static_cast<double>(estimator.of(stage).rows.value_or(std::numeric_limits<double>::infinity()));
  };
  const NodePtr hinted = with_dynamic_hints(propagate_empty(logical, known), finished_, conf_);
  return optimize_one_row_plans(eliminate_limits(hinted, counted), counted);
}

/// SimpleCostEvaluator: only shuffles that have not started count.
std::pair<int, int> StagedPlan::cost(const NodePtr& physical) const {
  int skew_joins = 0;
  if (conf_.get(spark::kForceOptimizeSkewedJoin)) {
    for (const auto& entry : joins_by_number(physical)) skew_joins += entry.second->skew ? 1 : 0;
  }
  return {-skew_joins, count_exchanges(physical)};
}

void StagedPlan::note_changed_joins(const NodePtr& next) {
  const auto after = joins_by_number(next);
  for (const auto& [number, before] : joins_by_number(physical_)) {
    const auto found = after.find(number);
    if (found == after.end()) {
      notes_.emplace_back(aqe::JoinRemoved{number});
    } else if (const Join& now = *found->second; now.algorithm != before->algorithm) {
      notes_.emplace_back(aqe::JoinChanged{number, *before->algorithm, now.reasons.back()});
    }
  }
}

}  // namespace joinsim::planner
