#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Settles each column that still has no pattern, so that the constants which the query tests it against occur in it.
void guess_open_columns(Scenario& scenario, Table& table, const QueryUsage& usage);

}  // namespace joinsim::scenario
