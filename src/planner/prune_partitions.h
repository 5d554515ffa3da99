#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Reads only those partitions of a table whose keys the other side of a join turns out to have. Spark's
/// PartitionPruning.
///
///     Join sale.shop = shop.shop      =>  Join sale.shop = shop.shop
///     :- sale, partitioned by shop        :- Filter dynamicpruningexpression(sale.shop)
///     +- Filter town = 1                  :  +- sale, partitioned by shop
///        +- shop                          +- Filter town = 1
///                                            +- shop
///
/// The other side needs a selective filter. By default the physical plan keeps the pruning only if it broadcasts that
/// side.
NodePtr prune_partitions(const NodePtr& plan, RuleContext& context);

/// Drops the pruning filters that did not reach a scan, or whose key is fixed there. Spark's
/// CleanupDynamicPruningFilters.
NodePtr clean_up_pruning_filters(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
