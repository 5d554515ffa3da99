#pragma once

#include <cstdint>

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::data {

/// A table's row count as a whole number.
double whole_rows(const scenario::Table& table);

/// The memory that a column's rows will take, or do.
Bytes bytes_in_memory(const scenario::Table& table, const scenario::Column& column);

/// All rows of one column of a complete scenario. Each value depends only on the seed, the names of the table and the
/// column, and the row's number, so it is the same whatever else is generated, and on however many threads.
Column generate(const scenario::Scenario& scenario, const scenario::Table& table, const scenario::Column& column,
                std::uint64_t seed);

}  // namespace joinsim::data
