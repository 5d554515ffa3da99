#pragma once

#include "data/column.h"
#include "scenario/complete.h"

// What columns measured one at a time do not show, and joins depend on.
namespace joinsim::measure {

using namespace data;

/// Describes as `after` an earlier one each column that stays close above it, as an interval's end does its start.
void find_offsets(const Table& table, std::vector<scenario::Column>& columns);

/// Where the query joins two tables of real rows, lists each side's heavy keys on the other side too, and for a key of
/// several columns adds a reference with the measured match rate.
void measure_joins(scenario::Scenario& scenario, const scenario::QueryUsage& usage);

}  // namespace joinsim::measure
