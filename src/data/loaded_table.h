#pragma once

#include "data/stored_table.h"

namespace joinsim::data {

/// Rows that are in memory already, as one piece.
class LoadedTable : public StoredTable {
 public:
  LoadedTable(Table rows, std::string format, Bytes size);

  [[nodiscard]] const Layout& layout() const override { return layout_; }
  [[nodiscard]] Bounds bounds(std::size_t /*piece*/, std::size_t /*column*/) const override { return {}; }
  [[nodiscard]] Table read(std::span<const Stretch> stretches, std::span<const std::size_t> columns) const override;

 private:
  Table rows_;
  Layout layout_;
};

}  // namespace joinsim::data
