#pragma once

#include <fmt/format.h>

#include <atomic>
#include <functional>

#include "core/random.h"
#include "data/stored_table.h"
#include "scenario/columns.h"

namespace joinsim::describe {

using Maker = std::function<Value(std::int64_t row)>;

struct MadeColumn {
  std::string name;
  Maker make;
  DataType type = kLong;
  bool has_bounds = false;  // its values never fall, so a piece's first and last bound it
};

/// A table of any size, whose rows are computed as they are read.
class MadeTable final : public data::StoredTable {
 public:
  MadeTable(std::size_t rows, std::vector<MadeColumn> columns, std::size_t piece_rows = 100'000)
      : columns_(std::move(columns)), piece_rows_(piece_rows) {
    for (const MadeColumn& column : columns_) layout_.columns.push_back({column.name, column.type});
    for (std::size_t first = 0; first < rows; first += piece_rows)
      layout_.pieces.push_back(std::min(piece_rows, rows - first));
  }

  [[nodiscard]] const data::Layout& layout() const override { return layout_; }

  [[nodiscard]] data::Bounds bounds(std::size_t piece, std::size_t column) const override {
    if (!columns_[column].has_bounds) return {};
    return {value(column, piece, 0), value(column, piece, layout_.pieces[piece] - 1)};
  }

  [[nodiscard]] data::Table read(std::span<const data::Stretch> stretches,
                                 std::span<const std::size_t> columns) const override {
    data::Table table;
    for (const data::Stretch& stretch : stretches) table.rows += stretch.rows;
    for (const std::size_t column : columns) {
      std::vector<Value> values;
      values.reserve(table.rows);
      for (const data::Stretch& stretch : stretches) {
        for (std::size_t i = 0; i < stretch.rows; ++i)
          values.push_back(value(column, stretch.piece, stretch.first + i));
      }
      table.names.push_back(columns_[column].name);
      table.columns.push_back(data::Column::of(columns_[column].type, values));
    }
    rows_read += table.rows;
    return table;
  }

  mutable std::atomic<std::size_t> rows_read = 0;

 private:
  [[nodiscard]] Value value(std::size_t column, std::size_t piece, std::size_t row) const {
    return columns_[column].make(static_cast<std::int64_t>(piece * piece_rows_ + row));
  }

  std::vector<MadeColumn> columns_;
  std::size_t piece_rows_;
  data::Layout layout_;
};

inline scenario::Table made(std::string name, std::size_t rows, const std::vector<MadeColumn>& columns) {
  scenario::Table table{.name = std::move(name), .rows = static_cast<double>(rows)};
  for (const MadeColumn& column : columns) table.columns.push_back(scenario::plain_column(column.name, column.type));
  table.stored = std::make_shared<MadeTable>(rows, columns);
  return table;
}

/// From 0 to `count` - 1.
inline std::int64_t draw(std::int64_t row, std::int64_t count, std::uint64_t seed = 0) {
  return static_cast<std::int64_t>(random_bits(seed * 1000 + count, row) % count);
}

inline Value counting(std::int64_t row) { return row + 1; }
/// From 1 to `count`.
inline Maker drawn(std::int64_t count, std::uint64_t seed = 0) {
  return [=](std::int64_t row) { return draw(row, count, seed) + 1; };
}
/// The value of one of the first `count` rows of another column.
inline Maker drawn_from(const Maker& other, std::int64_t count) {
  return [=](std::int64_t row) { return other(draw(row, count)); };
}
inline Maker uuids(std::uint64_t seed) {
  return
      [=](std::int64_t row) { return fmt::format("{:016x}-{:016x}", random_bits(seed, row), random_bits(~seed, row)); };
}
inline Maker in_turn(const std::vector<std::string>& texts) {
  return [=](std::int64_t row) { return texts[row % texts.size()]; };
}

}  // namespace joinsim::describe
