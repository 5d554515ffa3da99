#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Has uncorrelated scalar subqueries that differ only in what they compute from the same rows share one plan, which
/// runs once. Spark's MergeScalarSubqueries and, for equal ones, ReuseSubquery.
///
///     (SELECT min(y) FROM b WHERE k > 1)    =>  min(y) of (SELECT min(y), max(y) FROM b WHERE k > 1)
///     (SELECT max(y) FROM b WHERE k > 1)        max(y) of the same
NodePtr merge_subqueries(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
