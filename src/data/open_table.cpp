#include "data/open_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/csv_read.h"
#include "data/loaded_table.h"

namespace joinsim::data {
namespace {

/// A string counts with its mean length, and any other value with the size that Spark believes it has.
Bytes size_of(const Column& column) {
  if (!column.type.is_string()) return Bytes(static_cast<double>(column.size) * std::max(default_size(column.type), 1));
  double bytes = 0;
  for (std::size_t row = 0; row < column.size; ++row)
    bytes += static_cast<double>(column.as<Text>()[row].view().size());
  const auto present = static_cast<double>(column.size - column.count_nulls());
  return Bytes(static_cast<double>(column.size) * std::max(1.0, std::ceil(bytes / std::max(present, 1.0))));
}

std::shared_ptr<const StoredTable> given_rows(const scenario::Table& table) {
  Table rows{{}, {}, table.data->size()};
  Bytes size;
  std::vector<Value> values(rows.rows);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::ranges::transform(*table.data, values.begin(), [&](const auto& row) { return row[i]; });
    rows.names.push_back(table.columns[i].name);
    size += size_of(rows.columns.emplace_back(Column::of(table.columns[i].type, values)));
  }
  return std::make_shared<LoadedTable>(std::move(rows), table.format, size);
}

std::shared_ptr<const StoredTable> csv_rows(const scenario::Table& table) {
  std::vector<DeclaredColumn> declared;
  declared.reserve(table.columns.size());
  for (const auto& column : table.columns)
    declared.push_back({column.name, column.type_given ? column.type : DataType{Kind::Null}});
  return std::make_shared<LoadedTable>(read_csv(*table.path, declared, table.zone), "csv",
                                       Bytes(static_cast<double>(table.path->status().size)));
}

}  // namespace

std::shared_ptr<const StoredTable> open_table(const scenario::Table& table) {
  return table.path ? csv_rows(table) : given_rows(table);
}

std::string version_of(const Location& path) {
  const FileStatus file = path.status();
  return fmt::format("{} {}", file.size, file.version);
}

}  // namespace joinsim::data
