#pragma once

#include <functional>

#include "data/column.h"
#include "data/csv_grid.h"
#include "data/csv_marks.h"

namespace joinsim::data {

/// Where one column of a grid goes.
struct CellTarget {
  const Column& column;  // nullable
  std::size_t first_row;
  TextHeap& heap;
  DecimalMarks& marks;
};

/// Stores the fields that are spelt as programs usually write them, just as store_cell would, and hands each of the
/// others to `store_other` with its row in the target.
void store_plain_cells(const RecordGrid& grid, std::size_t column, const CellTarget& target,
                       const std::function<void(std::size_t row, const Field&)>& store_other);

}  // namespace joinsim::data
