#pragma once

#include <vector>

#include "exec/relation.h"

// Which rows each row of a window sees. The rows are in the window's order.
namespace joinsim::exec {

/// From row `begin` to just before `end`.
struct Extent {
  Row begin = 0, end = 0;

  [[nodiscard]] Row size() const { return end - begin; }
  bool operator==(const Extent&) const = default;
};

/// For each row, the neighbours that equal it in every one of `keys`.
Array<Extent> equal_neighbours(const std::vector<Column>& keys, std::size_t rows);

struct WindowRows {
  Array<Extent> partitions, peers;  // of each row
  Column key;                       // the first sort key, if there is one
  bool ascending = true;
};

/// Neighbours with the same frame share it. Neither end of a frame that has rows lies before that of an earlier one.
struct Frames {
  Array<Extent> distinct;
  Array<Row> of_row;
};

Frames frames_of(const Frame& frame, const WindowRows& rows);

}  // namespace joinsim::exec
