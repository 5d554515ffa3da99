#include "data/measure.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "data/csv_read.h"
#include "data/describe.h"
#include "data/parallel.h"
#include "data/relate.h"

namespace joinsim::data {
namespace {

struct Measured {
  Table table;
  std::vector<scenario::Column> columns;
  Bytes size;
};

Measured measured(Table table, Bytes size) {
  std::vector<scenario::Column> columns(table.columns.size());
  parallel_for(columns.size(), [&](std::size_t i) { columns[i] = describe(table.names[i], table.columns[i]); });
  find_offsets(table, columns);
  return {std::move(table), std::move(columns), size};
}

Table given_rows(const scenario::Table& table) {
  Table rows{{}, {}, table.data->size()};
  std::vector<Value> values(rows.rows);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::ranges::transform(*table.data, values.begin(), [&](const auto& row) { return row[i]; });
    rows.names.push_back(table.columns[i].name);
    rows.columns.push_back(Column::of(table.columns[i].type, values));
  }
  return rows;
}

Measured measured_values(const scenario::Table& table) {
  Measured result = measured(given_rows(table), {});
  for (const auto& column : result.columns) {
    const int width = column.type.is_string() ? column.width : default_size(column.type);
    result.size += Bytes(static_cast<double>(result.table.rows) * std::max(width, 1));
  }
  return result;
}

/// Sweeps prepare one scenario many times, and `exec` wants the rows after measuring them.
Measured measured_file(const scenario::Table& table) {
  static std::mutex mutex;
  static std::map<std::string, Measured> files;
  std::error_code unreadable;  // read_csv says why.
  const auto size = std::filesystem::file_size(*table.path, unreadable);
  const auto written = std::filesystem::last_write_time(*table.path, unreadable).time_since_epoch().count();
  const auto key_for = [&](const std::vector<scenario::Column>& columns) {
    std::string key = table.path->string() + '\0' + std::to_string(size) + '\0' + std::to_string(written);
    for (const auto& column : columns)
      key += '\0' + column.name + '\0' + (column.type_given ? to_string(column.type) : "");
    return key;
  };
  const std::lock_guard lock(mutex);
  if (const auto known = files.find(key_for(table.columns)); known != files.end()) return known->second;
  std::vector<DeclaredColumn> declared;
  declared.reserve(table.columns.size());
  for (const auto& column : table.columns)
    declared.push_back({column.name, column.type_given ? column.type : DataType{Kind::Null}});
  const Measured file = measured(read_csv(*table.path, declared), Bytes(static_cast<double>(size)));
  return files[key_for(file.columns)] = files[key_for(table.columns)] = file;
}

}  // namespace

void measure(scenario::Table& table) {
  if (!table.has_real_rows()) return;
  Measured result = table.path ? measured_file(table) : measured_values(table);
  table.rows = static_cast<double>(result.table.rows);
  table.size = result.size;
  table.files = 1;
  table.columns = std::move(result.columns);
  if (table.path) table.format = "csv";
}

Table real_rows(const scenario::Table& table) { return table.path ? measured_file(table).table : given_rows(table); }

}  // namespace joinsim::data
