#pragma once

#include <span>
#include <vector>

#include "scenario/scenario.h"

namespace joinsim::measure {

inline constexpr std::size_t kOffsetRows = 2000;

/// Says of each column that stays close above an earlier one, as an interval's end does its start, what it is `after`.
/// `numbers` has the same rows of each that holds numbers or times, and is empty for the others.
void find_offsets(std::span<const std::span<const double>> numbers, std::vector<scenario::Column>& columns);

}  // namespace joinsim::measure
