#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/optimizer_note.h"

// The optimiser's rules, under Spark's names. Each returns its argument when it changes nothing.
namespace joinsim::planner {

struct RuleContext {
  const Conf& conf;
  int next_id = 0;
  std::vector<OptimizerNote> notes;
};

NodePtr simplify_expressions(const NodePtr& plan, RuleContext& context);    // simplify.cpp
NodePtr remove_redundant_nodes(const NodePtr& plan, RuleContext& context);  // simplify.cpp
NodePtr reorder_joins(const NodePtr& plan, RuleContext& context);           // reorder_joins.cpp
NodePtr reorder_joins_by_cost(const NodePtr& plan, RuleContext& context);   // reorder_joins.cpp
NodePtr eliminate_outer_joins(const NodePtr& plan, RuleContext& context);   // eliminate_outer_joins.cpp
NodePtr push_down_predicates(const NodePtr& plan, RuleContext& context);    // push_down_predicates.cpp
NodePtr push_extra_predicates(const NodePtr& plan, RuleContext& context);   // push_down_predicates.cpp
NodePtr push_down_semi_joins(const NodePtr& plan, RuleContext& context);    // push_down_semi_joins.cpp
NodePtr prune_columns(const NodePtr& plan, RuleContext& context);           // prune_columns.cpp
NodePtr infer_filters(const NodePtr& plan, RuleContext& context);           // constraints.cpp
NodePtr rewrite_subqueries(const NodePtr& plan, RuleContext& context);      // rewrite_subqueries.cpp
NodePtr infer_group_limits(const NodePtr& plan, RuleContext& context);      // group_limits.cpp
NodePtr inject_runtime_filters(const NodePtr& plan, RuleContext& context);  // runtime_filters.cpp
NodePtr extract_python_calls(const NodePtr& plan, RuleContext& context);    // python_calls.cpp

/// Conditions that hold for every row of the node's output (constraints.cpp).
Exprs constraints_of(const NodePtr& node);

/// A condition on a projection's output, restated over its input; null if it cannot move (push_down_predicates.cpp).
ExprPtr restated_beneath(const ExprPtr& condition, const Project& project);

/// The columns on which a filter gives the same result above and below this node (push_down_predicates.cpp).
Attributes transparent_columns(const Node& node);

/// An expression over a Union's output, restated for one of its inputs (push_down_predicates.cpp).
ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input);

/// What is known about whether a node has rows.
struct RowKnowledge {
  std::function<bool(const NodePtr&)> is_empty, has_rows, has_null_key;
};

/// PropagateEmptyRelation, before and during execution (propagate_empty.cpp).
NodePtr propagate_empty(const NodePtr& plan, const RowKnowledge& known);

}  // namespace joinsim::planner
