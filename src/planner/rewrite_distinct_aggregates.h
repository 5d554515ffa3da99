#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Copies each row once for each set of DISTINCT arguments, so that one grouping removes the repeats of them all.
/// Spark's RewriteDistinctAggregates.
///
///     Aggregate count(DISTINCT x),    =>  Aggregate count(x if gid = 1), count(y if gid = 2), first(n if gid = 0)
///       count(DISTINCT y), sum(z)         +- Aggregate x, y, gid, sum(z) AS n
///     +- a                                   +- Expand (NULL, NULL, 0, z), (x, NULL, 1, NULL), (NULL, y, 2, NULL)
///                                               +- a
///
/// A single set needs no copies. Its arguments only become columns, which the physical plan groups by.
NodePtr rewrite_distinct_aggregates(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
