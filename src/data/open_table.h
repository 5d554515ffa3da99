#pragma once

#include <memory>
#include <string>

#include "data/stored_table.h"
#include "scenario/scenario.h"

namespace joinsim::data {

/// The rows of a table that has `data` or `path`.
std::shared_ptr<const StoredTable> open_table(const scenario::Table& table);

/// Text that changes whenever the files at this path do.
std::string version_of(const Location& path);

}  // namespace joinsim::data
