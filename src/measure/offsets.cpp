#include "measure/offsets.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

namespace joinsim::measure {
namespace {

constexpr double kLeastOffsetRows = 20;
constexpr std::size_t kFurthestStartColumn = 8;
constexpr double kWidestOffset = 0.25;     // of the start's range
constexpr double kLightValueShare = 0.05;  // A column with a heavier value keeps its exact shares.

/// The bounds of a uniform draw with the least and the mean of `end` - `start`, if that is small and never negative.
std::optional<std::pair<double, double>> offset_between(std::span<const double> start, std::span<const double> end,
                                                        const DataType& type) {
  double least = HUGE_VAL, sum = 0, count = 0, lowest = HUGE_VAL, highest = -HUGE_VAL;
  for (std::size_t i = 0; i < std::min(start.size(), end.size()); ++i) {
    const double offset = end[i] - start[i];
    if (std::isnan(offset)) continue;
    if (offset < 0) return std::nullopt;
    least = std::min(least, offset);
    lowest = std::min(lowest, start[i]);
    highest = std::max(highest, start[i]);
    sum += offset;
    ++count;
  }
  const double most = 2 * sum / count - least;
  if (count < kLeastOffsetRows || !(most < kWidestOffset * (highest - lowest))) return std::nullopt;
  return std::pair(least, type.is_floating() ? most : std::round(most));
}

}  // namespace

void find_offsets(std::span<const std::span<const double>> numbers, std::vector<scenario::Column>& columns) {
  for (std::size_t end = 1; end < columns.size(); ++end) {
    scenario::Column& column = columns[end];
    if (!column.values.empty() && column.values[0].second > kLightValueShare) continue;
    for (std::size_t start = end; start-- > end - std::min(end, kFurthestStartColumn);) {
      if (columns[start].type != column.type || !columns[start].after.empty()) continue;
      const auto offset = offset_between(numbers[start], numbers[end], column.type);
      if (!offset || offset->second == 0) continue;
      column.after = columns[start].name;
      std::tie(column.by_min, column.by_max) = *offset;
      break;
    }
  }
}

}  // namespace joinsim::measure
