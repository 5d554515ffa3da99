#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"
#include "data/stored_table.h"
#include "scenario/scenario.h"

namespace joinsim::data {

struct DeclaredColumn {
  std::string name;
  DataType type;  // Kind::Null leaves it to be inferred
};

struct CsvRequest {
  std::vector<DeclaredColumn> declared;  // The others get the narrowest type that holds their values.
  TimeZone zone;                         // of timestamps that name none
  scenario::Extent extent;
  std::size_t chunk_bytes = 1 << 20;  // at most about this much goes to a thread at a time
  bool uses_grid = true;              // Without it, every record takes the slow and general way.
};

/// Every column, in the file's order, read in parallel. One that is outside the extent has no values, and only the type
/// of its first few. Errors give the line and column.
Table read_csv(const Location& file, const CsvRequest& request);

/// The columns of the request's extent, on the guess that they keep the types of their first rows. A slice that shows
/// the guess to be wrong, or whose meaning rests on the rest of the file, throws an InputError: read_csv is then
/// needed.
Slices csv_slices(const Location& file, const CsvRequest& request, std::size_t rows);

/// The same as read_csv for text in memory.
Table parse_csv(std::string_view text, const CsvRequest& request);

}  // namespace joinsim::data
