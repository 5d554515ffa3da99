#pragma once

#include <vector>

#include "data/column.h"

namespace joinsim::measure {

/// Rows that belong together and agree in several columns, as the lines of an order do in its customer and its date. A
/// filter on one such column keeps or drops whole baskets, and so leaves far fewer values of the others than it would
/// of independent rows.
struct Baskets {
  std::size_t key = 0;                // the column that tells them apart
  std::vector<std::size_t> agreeing;  // the others; empty if the table has no baskets
  double rows = 1;                    // in one, on average
  std::size_t count = 0;
};

/// From stretches of neighbouring rows.
Baskets find_baskets(const data::Table& rows);

}  // namespace joinsim::measure
