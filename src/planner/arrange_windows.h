#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Lets windows share a shuffle and a sort. Spark's CollapseWindow, TransposeWindow and EliminateWindowPartitions.
///
///     Window rank(), by k            =>  Window sum(x), by k, s
///     +- Window sum(x), by k, s          +- Window rank(), by k
///        +- a                               +- a
///
/// Rows that are hashed on fewer keys also suit a window with more, so that one comes second. Two windows with the same
/// partitions and order become one. Neither happens if the upper reads what the lower works out.
NodePtr arrange_windows(const NodePtr& plan, RuleContext& context);

/// Works out the rest of a select list before its windows, so that they shuffle its results and not what it reads.
/// Spark's ExtractWindowExpressions, which comes before any other rule.
NodePtr compute_beneath_windows(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
