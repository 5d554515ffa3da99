#pragma once

#include "planner/rules.h"

// The rules that turn subqueries into joins. Each decorrelates its subquery, and then optimises it alone, as Spark's
// OptimizeSubqueries does.
namespace joinsim::planner {

/// Turns EXISTS and IN into semi joins, and their negations into anti joins. Spark's RewritePredicateSubquery.
///
///     Filter a.k NOT IN (SELECT k FROM b)    =>  Join LeftAnti, a.k = b.k OR isnull(a.k = b.k)
///     +- a                                       :- a
///                                                +- b
///
/// Under OR, or anywhere but in a filter, the subquery becomes an existence join, which adds a boolean column.
NodePtr rewrite_subqueries(const NodePtr& plan, RuleContext& context);

/// Turns a correlated subquery that is used as a value into a left join. Spark's RewriteCorrelatedScalarSubquery.
///
///     Filter x > (SELECT max(y) FROM b WHERE b.k = a.k)  =>  Filter x > max(y)
///     +- a                                                   +- Join LeftOuter, b.k = a.k
///                                                               :- a
///                                                               +- Aggregate [b.k], max(y)
///                                                                  +- b
///
/// If the subquery could give several rows, the join is a LeftSingle one, which fails when it does.
NodePtr rewrite_scalar_subqueries(const NodePtr& plan, RuleContext& context);

/// Turns a lateral join into an ordinary one (RewriteLateralSubquery). If its subquery reads no table, the subquery's
/// operators go straight on top of the left side (OptimizeOneRowRelationSubquery).
NodePtr rewrite_lateral_joins(const NodePtr& plan, RuleContext& context);

/// An order at the top of a subquery means nothing.
NodePtr without_top_sort(const NodePtr& plan);

}  // namespace joinsim::planner
