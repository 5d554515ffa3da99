#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Removes an order that nothing above can see, and sort keys that are constant. Spark's EliminateSorts, and its
/// RemoveRedundantSorts for logical plans.
///
///     Aggregate k, count(1)    =>  Aggregate k, count(1)
///     +- Sort x                    +- a
///        +- a
///
/// A sort stays beneath a limit, and beneath an aggregate that may depend on the order of its rows, such as
/// collect_list or a sum of doubles. Beneath SORT BY only its shuffle stays.
NodePtr eliminate_sorts(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
