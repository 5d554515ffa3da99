#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Makes each scalar subquery that reads nothing of its outer query a query of its own, optimised by `optimize`. To
/// every other rule it is then a constant of unknown value. An EXISTS of that sort becomes one too. Spark's
/// RewriteNonCorrelatedExists.
///
///     Filter EXISTS (SELECT * FROM b)   =>  Filter isnotnull((SELECT 1 FROM b LIMIT 1))
///
/// A scalar subquery that reads no table gives way to its expression (OptimizeOneRowRelationSubquery).
NodePtr separate_subqueries(const NodePtr& plan, RuleContext& context, const Rule& optimize);

}  // namespace joinsim::planner
