#pragma once

#include "store/listing.h"

// Delta and Iceberg tables, whose metadata says which of their folder's files are live.
namespace joinsim::store {

/// "delta" or "iceberg", if the folder is such a table.
std::optional<std::string> lake_format(const Location& folder);

/// Whether it is Delta's log, which has a hidden name.
bool is_log(const Path& path);

/// Refuses a folder that is part of such a table, or a table of a like format, since it may hold dead files.
void check_outside_lakes(const Location& folder);

Listing list_lake(const Location& folder, const std::string& format, const TimeZone& zone);

}  // namespace joinsim::store
