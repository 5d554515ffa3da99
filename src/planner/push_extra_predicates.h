#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Filters one side of a join by what a condition on both sides implies for it. Spark's
/// PushExtraPredicateThroughJoin.
///
///     Join (x = 1 AND y = 2) OR (x = 3 AND y = 4)    =>  Join (x = 1 AND y = 2) OR (x = 3 AND y = 4)
///     :- a                                               :- Filter x = 1 OR x = 3
///     +- b                                               :  +- a
///                                                        +- Filter y = 2 OR y = 4
///                                                           +- b
///
/// A side that the join preserves gets no filter.
NodePtr push_extra_predicates(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
