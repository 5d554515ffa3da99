#pragma once

#include "data/csv_records.h"

namespace joinsim::data {

/// Where a file's table starts, and how it is written.
struct CsvLayout {
  Dialect dialect;
  std::vector<std::string> names;
  const char* header = nullptr;
  const char* first_record = nullptr;
  std::size_t unnamed_at_end = 0;  // as when every line ends with a separator
};

/// Finds the separator and the header, past a byte-order mark, a `sep=` line and title rows. `known` are names that
/// the header is expected to hold. Throws a CsvFault.
CsvLayout find_layout(std::string_view text, const std::vector<std::string>& known, bool backslashes);

}  // namespace joinsim::data
