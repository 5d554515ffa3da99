#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Removes operators that cannot change the result, and empties those that cannot give a row. Spark's PruneFilters,
/// ConstantPropagation, OptimizeLimitZero, RemoveRedundantAggregates, CollapseRepartition and EliminateSorts.
///
///     Aggregate k, count(1)    =>  Aggregate k, count(1)
///     +- Filter true               +- a
///        +- Sort x
///           +- a
///
/// A sort beneath a limit stays, since it decides which rows there are.
NodePtr remove_redundant_nodes(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
