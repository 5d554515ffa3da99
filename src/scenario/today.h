#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Takes the last day in the data for today, so that an answer never depends on the clock. The columns that the query
/// compares with today decide; failing those, all that it names.
void assume_today(Scenario& scenario, const QueryUsage& usage);

}  // namespace joinsim::scenario
