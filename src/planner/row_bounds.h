#pragma once

#include <functional>

#include "plan/node.h"

// What Spark knows for certain about a logical plan's rows, as against what it estimates.
namespace joinsim::planner {

/// The rows of work that AQE has started, or infinity.
using RowsOfStage = std::function<double(const NodePtr&)>;

/// The most rows that the node can give, or infinity (maxRows).
double most_rows(const NodePtr& node, const RowsOfStage& of_stage = {});

/// The same for any one partition (maxRowsPerPartition).
double most_rows_per_partition(const NodePtr& node, const RowsOfStage& of_stage = {});

/// Whether no two rows agree on all of `keys` (DistinctKeyVisitor).
bool is_unique_on(const NodePtr& node, const Exprs& keys);

}  // namespace joinsim::planner
