#pragma once

#include <functional>
#include <vector>

#include "plan/node.h"

// Ways through the plans that stand inside a plan's expressions.
namespace joinsim {

/// The subqueries in the node's own expressions.
std::vector<const Subquery*> subqueries_of(const Node& node);

/// The node with other plans for those subqueries.
NodePtr with_subquery_plans(const NodePtr& node, const std::function<NodePtr(const Subquery&)>& plan_of);

/// As for_each_node, and through each subquery's plan too, once, ahead of the node that first holds it.
void for_each_node_with_subqueries(const NodePtr& plan, const std::function<void(const NodePtr&)>& visit);

/// Rewrites every subquery, at any depth and the innermost first. `rule` sees an expression once, however often it
/// stands, and plans that were shared stay so.
NodePtr transform_subqueries(const NodePtr& plan, const ExprRule& rule);

/// The columns of an enclosing query that the expressions read, or that anything in the plan reads.
Attributes outer_references(const Exprs& exprs);
Attributes outer_references(const NodePtr& plan);

/// Replaces each reference to an outer column that `definitions` names.
ExprPtr substitute_outer(const ExprPtr& expr, const std::vector<NamedExpr>& definitions);

ExprPtr outer_reference(const Attribute& column);
inline bool reads_outer(const ExprPtr& expr) { return expr && expr->summary.reads_outer; }

}  // namespace joinsim
