#pragma once

#include "planner/row_bounds.h"

namespace joinsim::planner {

/// Removes a limit that its input cannot reach, and makes one of two. Spark's EliminateLimits and EliminateOffsets.
///
///     GlobalLimit 100             =>  Aggregate count(1)
///     +- Aggregate count(1)           +- a
///        +- a
NodePtr eliminate_limits(const NodePtr& plan, const RowsOfStage& of_stage = {});

/// One row needs no sorting, and cannot repeat. Spark's OptimizeOneRowPlan.
///
///     Sort n                      =>  Aggregate count(1) AS n
///     +- Aggregate count(1) AS n      +- a
///        +- a
///
/// AQE runs both rules again with the rows that its stages have counted.
NodePtr optimize_one_row_plans(const NodePtr& plan, const RowsOfStage& of_stage = {});

}  // namespace joinsim::planner
