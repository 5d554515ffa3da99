#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Writes a constant in place of a column that is known to hold it. Spark's FoldablePropagation and
/// ConstantPropagation.
///
///     Join a.k = b.k AND b.y = one    =>  Join a.k = b.k AND b.y = 1
///     :- Project k, 1 AS one              :- Project k, 1 AS one
///     :  +- a                             :  +- a
///     +- Filter k = 2 AND y < k           +- Filter k = 2 AND y < 2
///        +- b                                +- b
///
/// A projection's constant holds above it, until a union or an outer join that pads it. An equality holds only for the
/// other comparisons of its own filter.
NodePtr propagate_constants(const NodePtr& plan, RuleContext& context);

/// Drops a constant that is written in GROUP BY, unless it is the only key. Spark's RemoveLiteralFromGroupExpressions.
NodePtr remove_constant_groups(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
