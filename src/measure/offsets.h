#pragma once

#include <span>
#include <vector>

#include "data/column.h"
#include "scenario/scenario.h"

namespace joinsim::measure {

inline constexpr std::size_t kOffsetRows = 2000;

/// Those rows' places on the number line, and NaN for NULL. Empty unless the column holds numbers or times.
std::vector<double> numbers_at(const data::Column& column, std::span<const data::Row> rows);

/// Says of each column that stays close above an earlier one, as an interval's end does its start, what it is `after`.
/// `numbers` has the same rows of each.
void find_offsets(std::span<const std::span<const double>> numbers, std::vector<scenario::Column>& columns);

}  // namespace joinsim::measure
