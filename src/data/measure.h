#pragma once

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::data {

/// Fills in the rows, size, files and column distributions of a table that has `data` or `path`, and adds the columns
/// that only its CSV header names. Any other table is left alone.
void measure(scenario::Table& table);

/// The rows of a table that has `data` or `path`. A file is read once, however often it is measured or asked for.
Table real_rows(const scenario::Table& table);

}  // namespace joinsim::data
