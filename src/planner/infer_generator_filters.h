#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Drops the rows from which explode() or inline() would make none, so that the filter can move down. Spark's
/// InferFiltersFromGenerate, which asks only about a plain column.
///
///     Generate explode(tags)  =>  Generate explode(tags)
///     +- a                        +- Filter size(tags) > 0 AND isnotnull(tags)
///                                    +- a
NodePtr infer_generator_filters(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
