#pragma once

#include "scenario/complete.h"

namespace joinsim::measure {

/// What columns measured one at a time do not show, where the query joins two measured tables: each side gets the
/// other's heavy keys listed, and then measure_references() follows.
void measure_joins(scenario::Scenario& scenario, const scenario::QueryUsage& usage);

/// Adds a reference with the measured match rate for each of the query's joins between tables of real rows.
void measure_references(scenario::Scenario& scenario, const scenario::QueryUsage& usage);

}  // namespace joinsim::measure
