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

bool is_iceberg_metadata(const Entry& entry) {
  return entry.path.native().ends_with(".metadata.json") || entry.path.native().ends_with(".metadata.json.gz");
}

}  // namespace

std::optional<std::string> lake_format(const Location& folder) {
  if (has_folder(folder, kDeltaLog)) return "delta";
  if (has_folder(folder, "metadata") && std::ranges::any_of(entries_in(folder / "metadata"), is_iceberg_metadata))
    return "iceberg";
  return std::nullopt;
}

bool is_log(const Path& path) { return path.filename() == kDeltaLog; }

void check_outside_lakes(const Location& folder) {
  for (Path path = (std::filesystem::absolute(folder.path) / "").lexically_normal().parent_path();;) {
    const Location outer{folder.files, path};
    if (has_folder(outer, ".hoodie"))
      throw InputError(folder.path.string(), "it is a Hudi table, which joinsim cannot read", "Write it as Parquet");
    if (const auto format = lake_format(outer)) {
      throw InputError(folder.path.string(),
                       fmt::format("it is part of a table in the format {}, and may hold dead files", *format),
                       "Name the table's own folder, " + path.string());
    }
    if (!is_partition(path) && path.filename() != "data") return;
    path = path.parent_path();
  }
}

Listing list_lake(const Location& folder, const std::string& format, const TimeZone&) {
  throw InputError(folder.path.string(), fmt::format("joinsim cannot read the format {} yet", format));
}

}  // namespace joinsim::store
