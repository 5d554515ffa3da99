#pragma once

#include <vector>

#include "core/files.h"

namespace joinsim::store {

inline constexpr std::size_t kMaxFiles = 2'000'000;  // of one table

struct Entry {
  Path path;
  FileStatus status;
};

/// A file's or folder's own name, even where the path ends in "/" or ".".
Path name_of(const Path& path);

/// Spark passes over these: _SUCCESS, _temporary, checksums and the like.
bool is_hidden(const Path& path);

/// A folder's entries, other than those to pass over, in order of name.
std::vector<Entry> entries_in(const Location& folder, bool (*passes_over)(const Path&) = is_hidden);

/// Likewise, all that lies under a folder and is no folder itself. It lists in parallel.
std::vector<Entry> files_under(const Location& folder, bool (*passes_over)(const Path&) = is_hidden);

}  // namespace joinsim::store
