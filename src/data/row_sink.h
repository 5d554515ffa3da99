#pragma once

#include "data/column.h"
#include "data/in_order.h"

namespace joinsim::data {

/// A file that is written a part at a time. It is made for a table's names and types.
class RowSink {
 public:
  virtual ~RowSink() = default;

  /// How many rows of such a table are best encoded together.
  [[nodiscard]] virtual std::size_t rows_in_part(const Table& table) const = 0;
  /// Takes any number of rows, from several threads at once. What it returns adds them to the file.
  [[nodiscard]] virtual Delivery encode(const Table& rows) = 0;
  virtual void finish() = 0;
};

/// Encodes the parts in parallel, and finishes. `progress` takes the share done, and may be empty.
void write_whole(const Table& table, RowSink& sink, const std::function<void(double)>& progress);

}  // namespace joinsim::data
