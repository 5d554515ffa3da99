#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Puts off an input of a run of inner joins until some condition links it, so that it makes no cross product.
/// Spark's ReorderJoin.
///
///     Filter a.k = c.k AND b.y = c.z    =>  Join b.y = c.z
///     +- Join                               :- Join a.k = c.k
///        :- Join                            :  :- a
///        :  :- a                            :  +- c
///        :  +- b                            +- b
///        +- c
///
/// Otherwise the written order stays, whatever the sizes. A hint or an outer join ends the run.
NodePtr reorder_joins(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
