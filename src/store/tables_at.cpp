#include <algorithm>
#include <set>

#include "core/text.h"
#include "store/arrow_type.h"
#include "store/lake.h"
#include "store/open_table.h"
#include "store/parquet_file.h"
#include "store/partitioned_folder.h"
#include "store/walk.h"

namespace joinsim::store {
namespace {

bool is_folder(const Entry& entry) { return entry.status.kind == FileStatus::Kind::Folder; }

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](auto known) { return same_name(path.extension().native(), known); });
}

bool is_csv_name(const Path& path) { return has_extension(path, {".csv", ".tsv"}); }

std::string table_name(const Path& path) {
  Path name = name_of(is_iceberg_metadata(path) ? path / "../.." : path);
  while (is_csv_name(name) || has_extension(name, {".parquet", ".parq", ".pq", ".delta", ".snappy", ".zstd", ".gz"}))
    name = name.stem();
  return name.string();
}

/// A file in another format counts too, so that it is refused and not passed over.
bool holds_rows(const Location& path, int depth = 0) {
  constexpr int kDeepest = 16;
  if (path.status().kind != FileStatus::Kind::Folder) {
    return is_csv_name(path.path) || has_extension(path.path, {".parquet", ".orc", ".avro"}) ||
           naming(path.path, [&] { return is_parquet_file(path); });
  }
  const auto holds = [&](const Entry& entry) { return holds_rows({path.files, entry.path}, depth + 1); };
  return lake_format(path) || depth == kDeepest || std::ranges::any_of(entries_in(path), holds);
}

/// As writers name a table's files: part-00000, data_0, 00000000, or an identifier in hexadecimal.
bool is_writers_name(const Entry& file) {
  const std::string name = table_name(file.path);
  const std::string start = name.substr(0, name.find_first_of("0123456789"));
  constexpr std::size_t kShortestIdentifier = 16;
  return name == "data" || start == "part-" || start == "part." || start == "part_" || start == "data_" ||
         name.find_first_not_of("0123456789-_") == std::string::npos ||
         std::min(name.find_first_not_of("0123456789abcdef-"), name.size()) >= kShortestIdentifier;
}

std::set<std::string> column_names(const Location& file) {
  return naming(file.path, [&] {
    std::set<std::string> names;
    const ArrowType row(ParquetFooter(file).contents->columns());
    for (const ArrowType& column : row.parts) names.insert(lower(column.name));
    return names;
  });
}

/// Whether these are like trips_2024-01 and trips_2024-02: the names differ only in their numbers, and each file
/// has the columns of the first.
bool is_series(const Location& folder, const std::vector<Entry>& files) {
  std::set<std::string> stems;
  for (const Entry& file : files) {
    std::string stem = table_name(file.path);
    std::erase_if(stem, is_digit);
    stems.insert(std::move(stem));
  }
  if (files.size() < 2 || stems.size() != 1) return false;
  const std::set<std::string> first = column_names({folder.files, files.front().path});
  return std::ranges::all_of(files, [&](const Entry& file) {
    return std::ranges::includes(column_names({folder.files, file.path}), first);
  });
}

bool is_one_table(const Location& folder, const std::vector<Entry>& entries) {
  if (std::ranges::any_of(entries, is_folder)) return false;
  if (std::ranges::any_of(entries, [](const Entry& file) { return is_csv_name(file.path); })) return false;
  return std::ranges::all_of(entries, is_writers_name) || is_series(folder, entries);
}

}  // namespace

std::vector<FoundTable> tables_at(const Location& path) {
  std::vector<FoundTable> itself{{table_name(path.path), path}};
  const FileStatus::Kind kind = path.status().kind;
  if (kind == FileStatus::Kind::Missing) throw InputError(path.path.string(), "there is no such file or folder");
  if (kind != FileStatus::Kind::Folder || lake_format(path)) return itself;
  std::vector<Entry> entries = entries_in(path);
  if (std::ranges::any_of(entries, [](const Entry& entry) { return is_folder(entry) && is_partition(entry.path); }))
    return itself;
  std::erase_if(entries, [&](const Entry& entry) { return !holds_rows({path.files, entry.path}); });
  if (entries.empty()) {
    throw InputError(path.path.string(), "it holds no table",
                     "A table is a CSV or Parquet file, a folder of Parquet files, or a Delta or Iceberg table");
  }
  if (is_one_table(path, entries)) return itself;
  std::vector<FoundTable> tables;
  tables.reserve(entries.size());
  for (const Entry& entry : entries) tables.push_back({table_name(entry.path), {path.files, entry.path}});
  return tables;
}

}  // namespace joinsim::store
