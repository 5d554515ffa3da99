#pragma once

#include "conf/conf.h"
#include "plan/node.h"
#include "planner/properties.h"

// Storage-partitioned joins (KeyGroupedPartitioning). Iceberg gives each of a table's partitions to one task, so two
// tables that are partitioned alike need no shuffle:
//
//   SortMergeJoin [shard, id]              SortMergeJoin [shard, id]
//   :- Sort                                :- Sort
//   :  +- Exchange                   =>    :  +- Scan east, a task for each shard
//   :     +- Scan east                     +- Sort
//   +- ...                                    +- Scan west, a task for each shard
namespace joinsim::planner {

/// What tells an Iceberg table's partitions apart, as far as `output` has its columns: each partition column, and the
/// number of the bucket.
Exprs storage_keys(const CatalogTable& table, const Attributes& output);

/// The tasks of a scan that keeps those partitions apart, or 0 if the settings do not let it.
int storage_partitions(const Node& scan, const Conf& conf);

/// The tasks in which the two sides of a join meet with no shuffle, or 0.
int common_partitions(const Join& join, const Properties& left, const Properties& right, const Conf& conf);

}  // namespace joinsim::planner
