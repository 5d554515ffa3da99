#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Removes filters and shuffles that cannot change the result, and empties a filter that no row passes. Spark's
/// PruneFilters and CollapseRepartition.
///
///     Exchange by k            =>  Exchange by k
///     +- Exchange 5                +- a
///        +- Filter true
///           +- a
NodePtr remove_redundant_nodes(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
