#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Moves each part of a filter or a join condition as near to the scans as it can go. Spark's PushDownPredicates.
///
///     Filter a.x > 5 AND a.x < b.y    =>  Join Inner, a.x < b.y AND a.k = b.k
///     +- Join Inner, a.k = b.k            :- Filter a.x > 5
///        :- a                             :  +- a
///        +- b                             +- b
///
/// WHERE never enters a side that an outer join pads, nor ON a side that it preserves. Only a test on the keys passes
/// an aggregate or a window. Nothing passes a limit, and a random condition stays where it is.
NodePtr push_down_predicates(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
