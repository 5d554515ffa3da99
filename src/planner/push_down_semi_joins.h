#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// A semi or anti join only filters its left side, so it sinks as a filter would. Spark's PushDownLeftSemiAntiJoin and
/// PushLeftSemiLeftAntiThroughJoin.
///
///     Join LeftSemi, b.y = c.z    =>  Join Inner, a.k = b.k
///     :- Join Inner, a.k = b.k        :- a
///     :  :- a                         +- Join LeftSemi, b.y = c.z
///     :  +- b                            :- b
///     +- c                               +- c
///
/// It stays above a projection that computes anything. It passes an aggregate only if it would broadcast, since a
/// shuffle is cheaper after the rows are grouped.
NodePtr push_down_semi_joins(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
