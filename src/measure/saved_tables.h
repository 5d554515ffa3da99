#pragma once

#include <span>
#include <string>

#include "core/files.h"
#include "measure/measured_table.h"

// The file of measurements that stands beside a description. It is JSON, a line at a time, so that a query parses only
// the columns that it reads: a heading, and then for each table its outline and a line for each column.
namespace joinsim::measure {

/// Of tables whose columns have all been measured.
std::string saved_text(std::span<const scenario::Table> tables);

bool starts_like_saved_text(std::string_view text);

/// One table of such a file.
std::shared_ptr<const MeasuredTable> open_saved(const Location& file, const std::string& table, const TimeZone& zone);

}  // namespace joinsim::measure
