#pragma once

#include <vector>

#include "data/stored_table.h"

namespace joinsim::data {

/// About `rows` rows in `wanted` stretches, spread evenly over the table, or every piece whole if it has no more than
/// that. To reach them, a reader passes over at most `most_skipped` further rows.
std::vector<Stretch> sample_stretches(const Layout& layout, std::size_t rows, std::size_t most_skipped,
                                      std::size_t wanted = 128);

}  // namespace joinsim::data
