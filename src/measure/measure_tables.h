#pragma once

#include "scenario/complete.h"

namespace joinsim::measure {

/// Puts an opened table's outline under what the scenario itself says of it.
void take_outline(scenario::Table& table);

/// For the tables that have been opened: measures the columns that the query reads and the joins between them, lays
/// over them what the scenario says, and brings each table to the size that it stands for.
void measure_tables(scenario::Scenario& scenario, const scenario::QueryUsage& usage);

}  // namespace joinsim::measure
