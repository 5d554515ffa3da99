#pragma once

#include "scenario/scenario.h"

// A measured table that stands for a larger or a smaller one.
namespace joinsim::measure {

/// Fills in the rows and size that the scenario leaves out, and the files as they are.
void fit_amounts(scenario::Table& table);

/// Once their columns are measured, and tied by their references: keys, the keys that refer to them, and groups grow
/// with their tables, while categories, amounts and dates stay as they are.
void resize_tables(scenario::Scenario& scenario);

/// Whether such a column grows depends on its table's ids, which must be measured with it.
bool sounds_like_name(const std::string& column);

}  // namespace joinsim::measure
