#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "scenario/scenario.h"

namespace joinsim::measure {

/// A value's place on its number line, and how many rows were seen to have it.
struct Seen {
  double number = 0, rows = 0;
};

/// What is known of the rows that hold neither NULL nor a listed value. The counts are of the whole table.
struct Rest {
  std::vector<Seen> seen;     // in order, and empty for text
  bool has_real_gaps = true;  // or else `seen` comes in clumps, as short stretches of a sorted column do
  double rows = 0, distinct = 0;
  double most_rows = std::numeric_limits<double>::infinity();  // of one value
  double step = 0;                                             // or else it is found from `seen`
};

/// Gives the column a histogram of them.
void set_rest(scenario::Column& column, const Rest& rest);

/// Moves into the histogram each listed value that `stays` does not hold for.
void unlist(scenario::Column& column, double table_rows, const std::function<bool(const Value&, double share)>& stays);

/// Gives the column the plain pattern that is nearest to its histogram, from which exec and export make rows.
void fit_pattern(scenario::Column& column, double table_rows);

}  // namespace joinsim::measure
