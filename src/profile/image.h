#pragma once

#include "plan/expression.h"
#include "profile/distribution.h"

namespace joinsim::profile {

/// What an expression of one column makes of its values. Listed values are mapped one by one, and so are short ranges.
/// What it does to a long range is found out by trying it on some of the values.
Distribution image_of(const Distribution& input, const ExprPtr& expr);

/// The values cast to another type.
Distribution converted(const Distribution& values, const DataType& type);

}  // namespace joinsim::profile
