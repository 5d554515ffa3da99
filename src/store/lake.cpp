#include "store/lake.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "store/partitioned_folder.h"
#include "store/walk.h"

namespace joinsim::store {
namespace {

constexpr std::string_view kDeltaLog = "_delta_log";

bool has_folder(const Location& folder, const Path& name) {
  return (folder / name).status().kind == FileStatus::Kind::Folder;
}

}  // namespace

bool is_iceberg_metadata(const Path& file) {
  return file.native().ends_with(".metadata.json") || file.native().ends_with(".metadata.json.gz");
}

std::optional<std::string> lake_format(const Location& folder) {
  if (is_iceberg_metadata(folder.path)) return "iceberg";
  if (has_folder(folder, kDeltaLog)) return "delta";
  if (has_folder(folder, "metadata") &&
      std::ranges::any_of(entries_in(folder / "metadata"), is_iceberg_metadata, &Entry::path))
    return "iceberg";
  return std::nullopt;
}

bool is_log(const Path& path) { return path.filename() == kDeltaLog; }

void check_outside_lakes(const Location& folder) {
  for (Path path = folder.path;; path = (path / "..").lexically_normal()) {
    const Location outer{folder.files, path};
    if (has_folder(outer, ".hoodie"))
      throw InputError(folder.path.string(), "it is a Hudi table, which joinsim cannot read", "Write it as Parquet");
    if (const auto format = lake_format(outer)) {
      throw InputError(folder.path.string(),
                       fmt::format("it is part of a table in the format {}, and may hold dead files", *format),
                       "Name the table's own folder, " + path.string());
    }
    const Path name = name_of(path);
    if (!is_partition(name) && name != "data") return;
  }
}

}  // namespace joinsim::store
