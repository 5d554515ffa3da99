#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Works out filters, projections and limits of rows that are written in the query, so that their size is known
/// exactly. Spark's ConvertToLocalRelation.
///
///     Project k + 1                       =>  LocalRelation (3), (4)
///     +- Filter k > 1
///        +- LocalRelation (1), (2), (3)
///
/// An expression that fails for some row is left for the query to meet when it runs.
NodePtr convert_to_local_relation(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
