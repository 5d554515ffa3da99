#pragma once

#include "plan/expression.h"

namespace joinsim::planner {

/// Compares a column in its own type where the analyser had widened it to meet a constant, so that a scan can use the
/// test. Spark's UnwrapCastInBinaryComparison.
///
///     cast(x AS decimal(11,1)) > 2.5    =>  x > 2
///
/// `test` is a comparison with any constant on its right, or IN.
ExprPtr unwrap_cast(const ExprPtr& test);

}  // namespace joinsim::planner
