#pragma once

#include "profile/distribution.h"
#include "scenario/scenario.h"

namespace joinsim::profile {

/// The values of a column that has a `measurement`, in a table of `rows`.
Distribution measured_distribution(const scenario::Column& column, double rows);

}  // namespace joinsim::profile
