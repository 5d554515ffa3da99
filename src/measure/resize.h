#pragma once

#include "scenario/scenario.h"

// A measured table that stands for a larger or a smaller one.
namespace joinsim::measure {

/// Fills in the rows and size that the scenario leaves out, and the files as they are.
void fit_amounts(scenario::Table& table);

/// Once their columns are measured, and tied by their references: keys, the keys that refer to them, and groups grow
/// with their tables, while categories, amounts and dates stay as they are.
void resize_tables(scenario::Scenario& scenario);

}  // namespace joinsim::measure
