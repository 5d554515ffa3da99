#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/stored_table.h"
#include "scenario/scenario.h"

namespace joinsim::store {

/// The rows of a table that has `data` or `path`.
std::shared_ptr<const data::StoredTable> open_table(const scenario::Table& table);

/// Text that changes whenever the files at this path do. It looks at each file of a folder.
std::string version_of(const Location& path);

struct FoundTable {
  std::string name;  // of its file or folder, without the format's extension
  Location path;
};

/// The one table that the path is, or else those in the folder, in order of name. It is an InputError if there is none.
std::vector<FoundTable> tables_at(const Location& path);

}  // namespace joinsim::store
