#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Removes grouping that changes nothing. Spark's RemoveRedundantAggregates and EliminateDistinct.
///
///     Aggregate k, max(x)       =>  Aggregate k, max(x)
///     +- Aggregate k, x             +- a
///        +- a
///
/// The lower goes if the upper reads only its keys and cannot see repeated rows. A DISTINCT goes, whether of rows or
/// within a call, if its input is already unique.
NodePtr remove_redundant_aggregates(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
