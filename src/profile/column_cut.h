#pragma once

#include "plan/expression.h"
#include "profile/distribution.h"

namespace joinsim::profile {

/// The values of a column for which a test of that column alone is true, or for which it is not. Not tidied: tidy()
/// gives their share of the rows.
Distribution passing_values(const Distribution& values, const ExprPtr& test, bool wanted);

/// `x = 1 OR x = 2 OR ...` as one lookup, so that each value is not compared with every constant.
ExprPtr with_lookups(const ExprPtr& test);

/// Whether the test only compares its column with constants, so that its answer can change only at those.
bool is_stepwise(const ExprPtr& test, const Distribution& values);

}  // namespace joinsim::profile
