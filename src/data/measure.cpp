#include "data/measure.h"

#include <algorithm>

#include "core/parallel.h"
#include "data/csv_read.h"
#include "data/describe.h"
#include "data/relate.h"

namespace joinsim::data {
namespace {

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

Table file_rows(const scenario::Table& table) {
  std::vector<DeclaredColumn> declared;
  declared.reserve(table.columns.size());
  for (const auto& column : table.columns)
    declared.push_back({column.name, column.type_given ? column.type : DataType{Kind::Null}});
  return read_csv(*table.path, declared, table.zone);
}

Bytes row_width(const std::vector<scenario::Column>& columns) {
  Bytes width;
  for (const auto& column : columns)
    width += Bytes(std::max(column.type.is_string() ? column.width : default_size(column.type), 1));
  return width;
}

}  // namespace

Measured::Measured(const scenario::Table& table)
    : rows(table.path ? file_rows(table) : given_rows(table)), columns(rows.columns.size()) {
  parallel_for(columns.size(), [&](std::size_t i) { columns[i] = describe(rows.names[i], rows.columns[i]); });
  find_offsets(rows, columns);
  size = table.path ? Bytes(static_cast<double>(table.path->status().size))
                    : row_width(columns) * static_cast<double>(rows.rows);
}

std::vector<double> Measured::remembered(const std::string& question,
                                         const std::function<std::vector<double>()>& measure,
                                         const std::shared_ptr<const Measured>& other) const {
  const std::lock_guard lock(mutex_);
  Answers& answers = answers_[other];
  if (!answers.contains(question)) answers.emplace(question, measure());
  return answers.at(question);
}

}  // namespace joinsim::data
