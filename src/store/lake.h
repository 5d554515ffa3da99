#pragma once

#include <optional>

#include "core/files.h"

// Delta and Iceberg tables, whose metadata says which of their folder's files are live.
namespace joinsim::store {

/// One version of an Iceberg table, which a path may name in place of the folder.
bool is_iceberg_metadata(const Path& file);

/// "delta" or "iceberg", if it is such a table.
std::optional<std::string> lake_format(const Location& folder);

/// Whether it is Delta's log, which has a hidden name.
bool is_log(const Path& path);

/// Refuses a folder that is part of such a table, or a table of a like format, since it may hold dead files.
void check_outside_lakes(const Location& folder);

}  // namespace joinsim::store
