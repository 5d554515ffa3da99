#pragma once

#include <string>
#include <string_view>

namespace joinsim::plan_text {

/// A short name for what a leaf reads. It never holds more of a path than its last part.
std::string source_name(std::string_view line);

/// "parquet", "orc", "csv", "json" or "iceberg"; empty for a leaf that reads no such files.
std::string file_format(std::string_view line);

/// Whether the folders in one of this name are named after people.
bool holds_homes(std::string_view folder);

}  // namespace joinsim::plan_text
