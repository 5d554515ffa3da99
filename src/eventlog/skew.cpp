#include "eventlog/skew.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace joinsim::eventlog {
namespace {

constexpr std::size_t kMostHotSpots = 32;
constexpr double kDeviations = 5;  // beyond which chance is no explanation

double sum_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The tasks that share a split partition stand together, and each reads all of the other side's partition.
void join_splits(TaskRows& rows) {
  TaskRows whole;
  for (std::size_t task = 0; task < rows[0].size(); ++task) {
    const auto repeats = [&](int side) {
      return task > 0 && rows[side][task] > 0 && rows[side][task] == rows[side][task - 1];
    };
    if (repeats(0) || repeats(1)) {
      const int split = repeats(1) ? 0 : 1;
      whole[split].back() += rows[split][task];
    } else {
      for (const int side : {0, 1}) whole[side].push_back(rows[side][task]);
    }
  }
  rows = std::move(whole);
}

/// The rows for each unit of width that half of the width has at most.
double typical_density(const std::vector<double>& rows, const std::vector<double>& widths) {
  std::vector<std::pair<double, double>> densities;
  for (std::size_t task = 0; task < rows.size(); ++task) {
    if (widths[task] > 0) densities.emplace_back(rows[task] / widths[task], widths[task]);
  }
  std::ranges::sort(densities);
  double left = sum_of(widths) / 2;
  for (const auto& [density, width] : densities) {
    if ((left -= width) <= 0) return density;
  }
  return 0;
}

/// `widths` is how much of the range of keys each task covers, in any unit, and `keys` how many keys there are at most.
std::vector<HotSpot> excess_of(const std::vector<double>& rows, const std::vector<double>& widths, double keys,
                               int partitions) {
  const double all_rows = sum_of(rows), all_width = sum_of(widths), density = typical_density(rows, widths);
  std::vector<HotSpot> spots;
  double before = 0;
  for (std::size_t task = 0; task < rows.size() && all_width > 0; before += widths[task++]) {
    const double expected = density * widths[task], excess = rows[task] - expected;
    const double chance = std::sqrt(expected + 1) + expected / std::sqrt(keys * widths[task] / all_width + 1);
    if (excess <= kDeviations * chance || excess <= 0.5 * density * all_width / partitions) continue;
    const auto partition_at = [&](double width) {
      return static_cast<int>(std::lround(width / all_width * partitions));
    };
    const int first = std::min(partition_at(before), partitions - 1);
    spots.push_back({first, std::max(first, partition_at(before + widths[task]) - 1), excess / all_rows});
  }
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::share);
  spots.resize(std::min(spots.size(), kMostHotSpots));
  return spots;
}

}  // namespace

std::array<std::vector<HotSpot>, 2> hot_spots(TaskRows rows, int partitions, bool was_split) {
  const std::size_t tasks = std::max(rows[0].size(), rows[1].size());
  for (auto& side : rows) side.resize(tasks);
  if (was_split) join_splits(rows);
  const int smaller = sum_of(rows[0]) < sum_of(rows[1]) ? 0 : 1, larger = 1 - smaller;
  const double keys = sum_of(rows[sum_of(rows[smaller]) > 0 ? smaller : larger]);
  std::array<std::vector<HotSpot>, 2> spots;
  if (std::ssize(rows[0]) == partitions) {
    for (const int side : {0, 1})
      spots[side] = excess_of(rows[side], std::vector<double>(partitions, 1), keys, partitions);
  } else {
    // The smaller side, taken to be evenly spread, shows how many partitions each task covers.
    spots[larger] = excess_of(rows[larger], rows[smaller], keys, partitions);
  }
  return spots;
}

}  // namespace joinsim::eventlog
