#include "data/loaded_table.h"

#include <stdexcept>
#include <utility>

namespace joinsim::data {
namespace {

Column stretches_of(const Column& column, std::span<const Stretch> stretches, std::size_t rows) {
  if (rows == column.size) return column;
  Column result = Column::make(column.type, rows, column.nulls != nullptr);
  result.texts = column.texts;
  std::size_t done = 0;
  for (const Stretch& stretch : stretches) {
    result.paste(done, column.slice(stretch.first, stretch.rows));
    done += stretch.rows;
  }
  return result;
}

}  // namespace

LoadedTable::LoadedTable(Table rows, std::string format, Bytes size)
    : rows_(std::move(rows)), layout_{.format = std::move(format), .size = size, .pieces = {rows_.rows}} {
  for (std::size_t i = 0; i < rows_.columns.size(); ++i)
    layout_.columns.push_back({rows_.names[i], rows_.columns[i].type});
}

Table LoadedTable::read(std::span<const Stretch> stretches, std::span<const std::size_t> columns) const {
  Table result;
  for (const Stretch& stretch : stretches) result.rows += stretch.rows;
  for (const std::size_t column : columns) {
    if (!rows_.columns[column].values) throw std::logic_error("a column outside the table's extent was asked for");
    result.names.push_back(rows_.names[column]);
    result.columns.push_back(stretches_of(rows_.columns[column], stretches, result.rows));
  }
  return result;
}

}  // namespace joinsim::data
