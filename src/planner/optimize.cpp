#include "planner/optimize.h"

#include <fmt/format.h>

#include <initializer_list>

#include "core/error.h"
#include "plan/subqueries.h"
#include "planner/arrange_windows.h"
#include "planner/combine_unions.h"
#include "planner/convert_to_local_relation.h"
#include "planner/eliminate_outer_joins.h"
#include "planner/eliminate_sorts.h"
#include "planner/extract_python_calls.h"
#include "planner/infer_filters.h"
#include "planner/infer_generator_filters.h"
#include "planner/infer_group_limits.h"
#include "planner/inject_bloom_filters.h"
#include "planner/merge_subqueries.h"
#include "planner/propagate_constants.h"
#include "planner/propagate_empty.h"
#include "planner/prune_columns.h"
#include "planner/prune_partitions.h"
#include "planner/prune_schemas.h"
#include "planner/push_down_limits.h"
#include "planner/push_down_predicates.h"
#include "planner/push_down_semi_joins.h"
#include "planner/push_extra_predicates.h"
#include "planner/remove_redundant_aggregates.h"
#include "planner/remove_redundant_nodes.h"
#include "planner/reorder_joins.h"
#include "planner/reorder_joins_by_cost.h"
#include "planner/rewrite_distinct_aggregates.h"
#include "planner/rewrite_subqueries.h"
#include "planner/separate_subqueries.h"
#include "planner/simplify_expressions.h"
#include "planner/simplify_extractions.h"
#include "planner/use_row_bounds.h"

namespace joinsim::planner {
namespace {

using OptimizerRule = NodePtr (*)(const NodePtr&, RuleContext&);

NodePtr to_fixed_point(NodePtr plan, RuleContext& context, std::initializer_list<OptimizerRule> rules) {
  constexpr int kMaxIterations = 100;  // spark.sql.optimizer.maxIterations
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const NodePtr before = plan;
    for (const OptimizerRule rule : rules) plan = rule(plan, context);
    if (plan == before) break;
  }
  return plan;
}

NodePtr without_idle_limits(const NodePtr& plan, RuleContext& /*context*/) { return eliminate_limits(plan); }

NodePtr optimize_operators(const NodePtr& plan, RuleContext& context) {
  return to_fixed_point(
      plan, context,
      {reorder_joins, eliminate_outer_joins, push_down_predicates, push_down_semi_joins, push_down_limits,
       prune_columns, arrange_windows, without_idle_limits, combine_unions, propagate_constants, simplify_expressions,
       simplify_extractions, remove_redundant_nodes, rewrite_scalar_subqueries, remove_redundant_aggregates});
}

NodePtr with_known_rows_used(const NodePtr& plan, RuleContext& context) {
  return propagate_empty(convert_to_local_relation(plan, context),
                         {[](const NodePtr& node) { return node->is<Empty>(); },
                          [](const NodePtr& node) { return node->is<Values>() && !node->as<Values>()->rows->empty(); },
                          [](const NodePtr&) { return false; }});
}

NodePtr optimize_query(NodePtr plan, RuleContext& context) {
  plan = rewrite_lateral_joins(compute_beneath_windows(plan, context), context);
  plan = with_known_rows_used(combine_distinct_unions(plan, context), context);
  plan = optimize_operators(remove_constant_groups(plan, context), context);
  plan = infer_generator_filters(plan, context);
  if (context.conf.get(spark::kConstraintPropagationEnabled)) plan = infer_filters(plan, context);
  plan = optimize_operators(plan, context);
  plan = to_fixed_point(push_extra_predicates(plan, context), context, {push_down_predicates});
  plan = eliminate_sorts(reorder_joins_by_cost(prune_schemas(plan, context), context), context);
  plan = to_fixed_point(rewrite_distinct_aggregates(plan, context), context, {with_known_rows_used});
  plan = optimize_one_row_plans(plan);
  return to_fixed_point(rewrite_subqueries(plan, context), context, {push_down_predicates, prune_columns});
}

void refuse_implicit_products(const NodePtr& plan) {
  for_each_node(plan, [](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || join->is_cross || is_left_existence(join->type)) return;
    const auto links_sides = [&](const ExprPtr& part) {
      return !reads_only(part, ids_of(node->children[0]->output)) &&
             !reads_only(part, ids_of(node->children[1]->output));
    };
    if (std::ranges::any_of(conjuncts(join->condition), links_sides)) return;
    throw InputError("query",
                     fmt::format("Spark refuses join {} with \"Detected implicit cartesian product\"", join->number),
                     "Write CROSS JOIN, or set spark.sql.crossJoin.enabled=true");
  });
}

NodePtr with_strategy(const NodePtr& plan, const ForcedStrategy& forced) {
  return transform_up(plan, [&](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || (forced.join != 0 && forced.join != join->number)) return node;
    if (forced.exempt.contains(join->number)) return node;
    Join hinted = *join;
    hinted.left_hint = hinted.right_hint = forced.strategy;
    return with_operator(node, std::move(hinted));
  });
}

/// The query, or a subquery that runs as one of its own.
NodePtr optimize_to_run(NodePtr plan, RuleContext& context, const std::optional<ForcedStrategy>& forced) {
  plan = optimize_query(plan, context);
  if (!context.conf.get(spark::kCrossJoinEnabled)) refuse_implicit_products(plan);
  if (forced) plan = with_strategy(plan, *forced);
  plan = inject_bloom_filters(prune_partitions(plan, context), context);
  plan = clean_up_pruning_filters(to_fixed_point(plan, context, {push_down_predicates, prune_columns}), context);
  return prune_columns(extract_python_calls(infer_group_limits(plan, context), context), context);
}

int highest_join_number(const NodePtr& plan) {
  int highest = 0;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    if (const auto* join = node->as<Join>()) highest = std::max(highest, join->number);
    for (const Subquery* subquery : subqueries_of(*node)) highest = std::max(highest, subquery->number);
  });
  return highest;
}

}  // namespace

Optimized optimize(const NodePtr& analyzed, int next_id, const Conf& conf, std::optional<ForcedStrategy> forced) {
  RuleContext context{.conf = conf,
                      .next_id = next_id,
                      .optimize_subquery = optimize_query,
                      .next_join = highest_join_number(analyzed) + 1};
  const Rule to_run = [&](const NodePtr& plan) { return optimize_to_run(plan, context, forced); };
  NodePtr plan = merge_subqueries(to_run(separate_subqueries(analyzed, context, to_run)), context);
  return {std::move(plan), std::move(context.notes)};
}

}  // namespace joinsim::planner
