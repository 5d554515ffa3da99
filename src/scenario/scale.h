#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Multiplies rows, size and files. A table that had rows keeps at least one.
void scale_table(Table& table, double factor);

/// Stretches the ranges of join keys with the tables that they refer to, so that match rates hold.
void scale_key_ranges(Scenario& scenario, const QueryUsage& usage);

}  // namespace joinsim::scenario
