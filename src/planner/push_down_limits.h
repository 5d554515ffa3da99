#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Stops each task early where a limit above cannot need more of its rows. Spark's LimitPushDown,
/// LimitPushDownThroughWindow and PushProjectionThroughLimitAndOffset.
///
///     GlobalLimit 10                   =>  GlobalLimit 10
///     +- Join LeftOuter, a.k = b.k         +- Join LeftOuter, a.k = b.k
///        :- a                                 :- LocalLimit 10
///        +- b                                 :  +- a
///                                             +- b
///
/// It enters each input of a union, the preserved side of an outer join, and both sides of a join with no condition.
/// Beneath a window of ranks over all rows it becomes a top-n.
NodePtr push_down_limits(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
