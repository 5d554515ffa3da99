#pragma once

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::measure {

using namespace data;

/// The distribution of a column's values, in a scenario's terms. Shares are exact: of NULL, of every value of a small
/// domain, and otherwise of the heaviest. The rest are spread evenly over their range, and in a large column their
/// distinct count is estimated to about 1%.
scenario::Column describe(const std::string& name, const Column& column);

}  // namespace joinsim::measure
