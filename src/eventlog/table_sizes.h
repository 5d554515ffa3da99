#pragma once

#include "eventlog/sketch.h"

namespace joinsim::eventlog {

/// Fills in what makes the tables take their measured bytes: the strings' widths, the ranges of the other columns, and
/// the columns that the query did not read.
void fit_table_sizes(Sketch& sketch, const Conf& conf);

}  // namespace joinsim::eventlog
