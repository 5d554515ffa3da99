#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Turns EXISTS and IN into semi joins, and their negations into anti joins. Spark's RewritePredicateSubquery.
///
///     Filter a.k NOT IN (SELECT k FROM b)    =>  Join LeftAnti, a.k = b.k OR isnull(a.k = b.k)
///     +- a                                       :- a
///                                                +- b
///
/// Under OR, or in a select list, the subquery becomes an existence join, which adds a boolean column.
NodePtr rewrite_subqueries(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
