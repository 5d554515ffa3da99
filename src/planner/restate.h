#pragma once

#include "plan/node.h"

// How a condition reads on the other side of an operator, for the rules that move one.
namespace joinsim::planner {

/// A condition on a projection's output, restated over its input; null if it cannot move.
ExprPtr restated_beneath(const ExprPtr& condition, const Project& project);

/// The columns on which a filter gives the same result above and below this node.
Attributes transparent_columns(const Node& node);

/// An expression over a Union's output, restated for one of its inputs.
ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input);

}  // namespace joinsim::planner
