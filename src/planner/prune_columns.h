#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Drops each column as soon as nothing above reads it, and merges projections. Spark's ColumnPruning, CollapseProject
/// and RemoveNoopOperators, in one pass from the top.
///
///     Project x            =>  Project x
///     +- Join a.k = b.k        +- Join a.k = b.k
///        :- a [k, x, s]           :- Project k, x
///        +- b [k, y]              :  +- a [k, x, s]
///                                 +- Project k
///                                    +- b [k, y]
///
/// Two projections stay apart if merging would repeat a computation or a random draw.
NodePtr prune_columns(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
