#pragma once

#include <functional>

#include "data/column.h"
#include "plan/node.h"

namespace joinsim::exec {

/// The physical plan with a constant in place of each subquery, which `run` runs once, the innermost first. Throws
/// Spark's error if one gives more than one row.
NodePtr with_subquery_values(const NodePtr& plan, const std::function<data::Table(const NodePtr&)>& run);

/// Throws that error if a LeftSingle join has matched some row twice.
void check_single_matches(const Join& join, std::size_t left_rows, std::size_t output_rows);

}  // namespace joinsim::exec
