#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// A bound on a rank lets each task drop most of its rows before the shuffle. Spark's InferWindowGroupLimit.
///
///     Filter r <= 3                           =>  Filter r <= 3
///     +- Window rank() AS r, by k, order y        +- Window rank() AS r, by k, order y
///        +- b                                        +- WindowGroupLimit 3, by k, order y
///                                                       +- b
///
/// Every function of the window must be a rank, or see only the rows up to its own. row_number with no partitions
/// becomes a sort and a limit instead.
NodePtr infer_group_limits(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
