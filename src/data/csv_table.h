#pragma once

#include "data/csv_read.h"
#include "data/stored_table.h"

namespace joinsim::data {

/// A CSV file, of which the request's extent is read at once. If that holds no rows, it can be read in slices.
std::shared_ptr<const StoredTable> csv_table(const Location& file, CsvRequest request);

}  // namespace joinsim::data
