#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Adds the filters that a plan's conditions imply: a test on one key holds for its equal, and a compared column is not
/// NULL. Spark's InferFiltersFromConstraints, and InferFiltersFromGenerate, by which what is exploded is not empty.
///
///     Join Inner, a.k = b.k    =>  Join Inner, a.k = b.k
///     :- Filter a.k > 2            :- Filter isnotnull(a.k) AND a.k > 2
///     :  +- a                      :  +- a
///     +- b                         +- Filter b.k > 2 AND isnotnull(b.k)
///                                     +- b
///
/// A side that the join preserves gets none, so the NULL keys of an outer join are still shuffled.
NodePtr infer_filters(const NodePtr& plan, RuleContext& context);

/// Conditions that hold for every row of the node's output. Spark's QueryPlanConstraints.
Exprs constraints_of(const NodePtr& node, RuleContext& context);

}  // namespace joinsim::planner
