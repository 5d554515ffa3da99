#pragma once

#include "plan/node.h"

// How a condition reads on the other side of an operator, for the rules that move one.
namespace joinsim::planner {

/// A condition on a projection's output, restated over its input; null if it cannot move.
ExprPtr restated_beneath(const ExprPtr& condition, const Project& project);

/// Whether the node is a projection right above an aggregate. In Spark the two are one operator, so nothing comes
/// between them.
bool lists_results(const Node& node);

/// The strongest condition on `ids` alone that `condition` implies, or null.
ExprPtr implied_on(const ExprPtr& condition, const IdSet& ids);

/// The columns on which a filter gives the same result above and below this node.
Attributes transparent_columns(const Node& node);

/// Each column of a Union's output, as the column of one input that it stands for.
std::vector<NamedExpr> union_input_columns(const Node& all, const NodePtr& input);

/// The Union with only these of its inputs, which may be one or none.
NodePtr with_union_inputs(const NodePtr& all, std::vector<NodePtr> inputs);

/// An expression over a Union's output, restated for one of its inputs.
ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input);

}  // namespace joinsim::planner
