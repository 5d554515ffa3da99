#pragma once

#include <string>
#include <vector>

#include "data/stored_table.h"
#include "scenario/scenario.h"

// One column's distribution, in a scenario's terms. Every value of a small domain is listed with its share, and
// otherwise the heaviest are. The rest make a histogram.
namespace joinsim::measure {

/// What the footers say of a column in each piece.
struct Footers {
  std::vector<data::Bounds> bounds;
  std::vector<std::size_t> rows;
};

/// A column's part in its table's baskets.
struct Basket {
  double rows = 1;  // that agree in it
  bool is_key = false;
};

/// From the rows that were read of a table of `table_rows`: all, or the stretches of data::sample_stretches().
scenario::Column measure_column(const std::string& name, const data::Column& read, double table_rows,
                                const Footers& footers = {}, Basket basket = {});

/// Exactly, for a column with one value in each piece.
scenario::Column measure_partition_column(const std::string& name, const DataType& type, const Footers& footers);

}  // namespace joinsim::measure
