#include "scenario/measurement.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/murmur3.h"
#include "scenario/scenario.h"

namespace joinsim::scenario {
namespace {

constexpr std::string_view kHiddenPrefix = "<hidden ";

}  // namespace

double chance_of_occurring(double mean, double coverage, double cap, double clump) {
  if (!(mean > 0) || !(coverage > 0)) return 0;
  const double draws = mean / coverage / clump, trials = clump > 1 ? std::max(1.0, std::floor(cap / clump)) : cap;
  if (draws >= trials) return coverage;
  return -coverage * std::expm1(std::isinf(trials) ? -draws : trials * std::log1p(-draws / trials));
}

std::uint32_t Cells::of_text(std::string_view text) const {
  const auto found = std::lower_bound(texts.begin(), texts.end(), text);
  return found != texts.end() && *found == text ? static_cast<std::uint32_t>(found - texts.begin()) + 2 : 1;
}

std::uint32_t Cells::of_number(double number) const {
  constexpr double kRounding = 1e-6;
  if (!starts.empty()) return std::max<std::uint32_t>(1, std::ranges::upper_bound(starts, number) - starts.begin());
  const double index = (number - grid.first) / grid.step + kRounding, last = static_cast<double>(grid.count) - 1;
  return 1 + static_cast<std::uint32_t>(index > 0 && last > 0 ? std::min(index, last) : 0);
}

void Cells::index_rows() {
  ends.assign(size(), 0);
  for (const std::uint32_t cell : of_rows) ++ends[cell];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  by_cell.resize(of_rows.size());
  for (std::uint32_t row = 0; row < of_rows.size(); ++row) by_cell[ends[of_rows[row]]++] = row;
}

std::uint32_t digest_of(std::string_view test) {
  return static_cast<std::uint32_t>(murmur3::hash_bytes(test, murmur3::kSeed));
}

std::string hidden_text(std::size_t rank, int width) {
  return fmt::format("{:.<{}}", fmt::format("{}{}>", kHiddenPrefix, rank), std::max(width, 1));
}

bool is_hidden_text(std::string_view text) { return text.starts_with(kHiddenPrefix); }

double distinct_values(const Column& column) {
  const auto listed = std::ranges::count_if(column.values, [](const auto& value) { return value.second > 0; });
  return static_cast<double>(listed) + (column.measurement ? column.measurement->histogram.distinct : 0);
}

bool is_unique(const Column& column, double rows) {
  if (!column.measurement || column.nulls >= 1 || column.type.is_nested()) return false;
  const Histogram& rest = column.measurement->histogram;
  return (rest.buckets.empty() || rest.most_rows <= 1) &&
         std::ranges::all_of(column.values, [&](const auto& value) { return value.second * rows < 1.5; });
}

std::optional<std::pair<double, double>> value_bounds(const Column& column) {
  if (!column.measurement || !column.type.has_fixed_width()) return std::nullopt;
  const Histogram& rest = column.measurement->histogram;
  double least = rest.buckets.empty() ? HUGE_VAL : rest.buckets.front().first;
  double greatest = rest.buckets.empty() ? -HUGE_VAL : rest.last();
  for (const auto& [value, share] : column.values) {
    const double number = to_number(value, column.type);
    if (share > 0 && std::isfinite(number)) least = std::min(least, number), greatest = std::max(greatest, number);
  }
  return least <= greatest ? std::optional(std::pair(least, greatest)) : std::nullopt;
}

}  // namespace joinsim::scenario
