#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Reads a part of a struct, an array or a map that the query builds, without building it. Spark's
/// SimplifyExtractValueOps.
///
///     Project struct(x, y).x, array(x, y)[1]  =>  Project x, y
NodePtr simplify_extractions(const NodePtr& plan, RuleContext& context);

/// Whether `upper` only takes parts out of what `definition` builds, and none that is costly twice. Merging the two
/// then repeats no work.
bool is_only_taken_apart(const NamedExpr& definition, const Project& upper);

}  // namespace joinsim::planner
