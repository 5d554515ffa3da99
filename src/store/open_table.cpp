#include "store/open_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/random.h"
#include "data/csv_read.h"
#include "data/csv_table.h"
#include "data/loaded_table.h"
#include "scenario/columns.h"
#include "store/lake.h"
#include "store/live_files.h"
#include "store/parquet_file.h"
#include "store/parquet_table.h"
#include "store/partitioned_folder.h"
#include "store/walk.h"

namespace joinsim::store {
namespace {

/// A string counts with its mean length, and any other value with the size that Spark believes it has.
Bytes size_of(const data::Column& column) {
  if (!column.type.is_string()) return Bytes(static_cast<double>(column.size) * std::max(default_size(column.type), 1));
  double bytes = 0;
  for (std::size_t row = 0; row < column.size; ++row)
    bytes += static_cast<double>(column.as<data::Text>()[row].view().size());
  const auto present = static_cast<double>(column.size - column.count_nulls());
  return Bytes(static_cast<double>(column.size) * std::max(1.0, std::ceil(bytes / std::max(present, 1.0))));
}

std::shared_ptr<const data::StoredTable> given_rows(const scenario::Table& table) {
  data::Table rows{{}, {}, table.data->size()};
  Bytes size;
  std::vector<Value> values(rows.rows);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::ranges::transform(*table.data, values.begin(), [&](const auto& row) { return row[i]; });
    rows.names.push_back(table.columns[i].name);
    size += size_of(rows.columns.emplace_back(data::Column::of(table.columns[i].type, values)));
  }
  return std::make_shared<data::LoadedTable>(std::move(rows), table.format, size);
}

std::vector<data::DeclaredColumn> declared_in(const scenario::Table& table) {
  std::vector<data::DeclaredColumn> declared;
  declared.reserve(table.columns.size());
  for (const auto& column : table.columns) declared.push_back({column.name, column.type_given ? column.type : kVoid});
  return declared;
}

std::shared_ptr<const data::StoredTable> csv_rows(const scenario::Table& table) {
  for (const scenario::Column& column : table.columns) {
    if (column.type.is_nested())
      throw InputError(key_of(table, column), "a CSV file cannot hold a nested column", "Read it as a string");
  }
  return data::csv_table(*table.path, {declared_in(table), table.zone, table.extent});
}

Listing listing_of(const scenario::Table& table) {
  const Location& path = *table.path;
  if (const auto format = lake_format(path)) return list_live_files(path, *format, table.zone);
  const FileStatus status = path.status();
  if (status.kind != FileStatus::Kind::Folder) return {.files = {{path.path, status.size}}};
  check_outside_lakes(path);
  return list_folder(path, declared_in(table), table.zone);
}

}  // namespace

std::shared_ptr<const data::StoredTable> open_table(const scenario::Table& table) {
  if (!table.path) return given_rows(table);
  const Location& path = *table.path;
  const auto holds_parquet = [&] {
    return path.status().kind == FileStatus::Kind::Folder || is_iceberg_metadata(path.path) || is_parquet_file(path);
  };
  if (!naming(path.path, holds_parquet)) return csv_rows(table);
  static_cast<void>(parquet_library());
  return parquet_table(path, listing_of(table), declared_in(table), table.zone);
}

std::string version_of(const Location& path) {
  const FileStatus status = path.status();
  if (status.kind != FileStatus::Kind::Folder) return fmt::format("{} {}", status.size, status.version);
  std::uint64_t digest = 0;
  for (const Entry& file : files_under(path, [](const Path& entry) { return is_hidden(entry) && !is_log(entry); })) {
    digest = random_bits(digest, std::hash<std::string>()(file.path.native().substr(path.path.native().size())));
    digest = random_bits(random_bits(digest, file.status.size), file.status.version);
  }
  return fmt::format("{:x}", digest);
}

}  // namespace joinsim::store
