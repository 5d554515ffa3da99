#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "core/disk_files.h"
#include "core/memory_files.h"
#include "core/text.h"
#include "store/open_table.h"
#include "store/parquet_file.h"
#include "store/write_parquet.h"

// A build without Arrow skips these.
#define PARQUET_TEST(name) TEST_CASE((name)*doctest::skip(!joinsim::store::has_parquet()))

namespace joinsim::store {

/// tools/spark/write_tables.py wrote them.
inline const Path kTables = JOINSIM_ROOT "/tests/store/tables";

/// `types` is what a scenario lists under `columns`.
inline std::shared_ptr<const data::StoredTable> opened(const Location& path,
                                                       const std::vector<StructField>& types = {}) {
  scenario::Table table{.path = path};
  for (const StructField& given : types)
    table.columns.push_back({.name = given.name, .type = given.type, .type_given = true});
  return open_table(table);
}

inline data::Table readable_rows(const data::StoredTable& table) {
  std::vector<std::string> names;
  for (const data::StoredColumn& column : table.layout().columns) {
    if (column.refusal.empty()) names.push_back(column.name);
  }
  return data::read_whole(table, names);
}

/// A line of columns, and a line for each row, in order of text.
inline std::string shown(const data::Table& table) {
  std::vector<std::size_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<std::string> lines(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const auto cell = [&](std::size_t i) { return format_value(table.columns[i].at(row), table.columns[i].type); };
    lines[row] = "  " + joined(columns, " | ", cell) + "\n";
  }
  std::sort(lines.begin(), lines.end());
  const auto heading = [&](std::size_t i) { return table.names[i] + " " + to_string(table.columns[i].type); };
  return "  " + joined(columns, ", ", heading) + "\n" + joined(lines, "");
}

inline std::string parquet_bytes(const data::Table& table) {
  std::ostringstream bytes;
  write_parquet(table, bytes);
  return std::move(bytes).str();
}

/// A file with one row, in which each of these columns is 1.
inline std::string one_row(const std::vector<std::string>& names = {"id"}) {
  return parquet_bytes({names, {names.size(), data::Column::repeated(kLong, std::int64_t{1}, 1)}, 1});
}

/// The folder "t", in memory.
inline Location folder_of(const std::vector<std::pair<std::string, std::string>>& contents) {
  const auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, bytes] : contents) files->put(Path("t") / name, bytes);
  return {files, "t"};
}

/// Holds a table's stretches and bounds to its whole rows, on seeded choices.
void check_stretches_and_bounds(const data::StoredTable& table);

}  // namespace joinsim::store
