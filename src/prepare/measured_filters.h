#pragma once

#include "plan/node.h"
#include "scenario/scenario.h"

namespace joinsim::prepare {

/// A measured column lists only some of its text. Where the real rows are at hand, this runs on them each test that the
/// optimised plan makes of such a column alone, and notes the result in the column's measurement.
void measure_filters(scenario::Scenario& scenario, const NodePtr& optimized);

}  // namespace joinsim::prepare
