#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Has a scan of Parquet or ORC read only those fields of a nested column that the Project and the Filter above it use.
/// Spark's SchemaPruning. It also has a Generate leave out the columns that only its generator reads.
///
///     Project s.x                    =>  Project s.x
///     +- a [k, s:struct<x, y, z>]        +- a [k, s:struct<x>]
///
/// The scan's believed size stays that of its files, so the Project is believed to keep a larger share of it.
NodePtr prune_schemas(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
