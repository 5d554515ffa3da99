#include "store/walk.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/parallel.h"

namespace joinsim::store {
namespace {

void sort_by_name(std::vector<Entry>& entries) {
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.path.native() < b.path.native(); });
}

}  // namespace

Path name_of(const Path& path) {
  return std::filesystem::absolute("." / path / "").lexically_normal().parent_path().filename();
}

bool is_hidden(const Path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.ends_with("._COPYING_") ||
         (name.starts_with('_') && name.find('=') == std::string::npos);
}

std::vector<Entry> entries_in(const Location& folder, bool (*passes_over)(const Path&)) try {
  std::vector<Entry> entries;
  for (Path& path : folder.list()) {
    if (passes_over(path)) continue;
    FileStatus status = folder.files->status(path);
    entries.push_back({std::move(path), std::move(status)});
  }
  sort_by_name(entries);
  return entries;
} catch (const InputError& error) {
  throw error.inside(folder.path.string());
}

std::vector<Entry> files_under(const Location& folder, bool (*passes_over)(const Path&)) {
  std::vector<Entry> files;
  std::set<std::string> seen{folder.status().identity};
  for (std::vector<Path> level{folder.path}; !level.empty();) {
    std::vector<std::vector<Entry>> listed(level.size());
    parallel_for(level.size(), [&](std::size_t i) { listed[i] = entries_in({folder.files, level[i]}, passes_over); });
    level.clear();
    for (std::vector<Entry>& entries : listed) {
      for (Entry& entry : entries) {
        if (entry.status.kind != FileStatus::Kind::Folder) {
          files.push_back(std::move(entry));
        } else if (seen.insert(entry.status.identity).second) {
          level.push_back(std::move(entry.path));
        } else {
          throw InputError(entry.path.string(), "a link leads to this folder a second time", "Remove the link");
        }
      }
    }
    if (files.size() + level.size() > kMaxFiles) {
      throw InputError(folder.path.string(), fmt::format("it holds more than the limit of {} files", kMaxFiles),
                       "Name one of its partitions");
    }
  }
  sort_by_name(files);
  return files;
}

}  // namespace joinsim::store
