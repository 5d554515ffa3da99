#include "profile/totals.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace joinsim::profile {
namespace {

/// Sums of up to this many rows are worked out exactly. Longer ones are taken to be normal.
constexpr std::size_t kLongestExact = 12;

/// One part of the distribution of a total.
struct Component {
  double weight = 0, mean = 0, deviation = 0;
  double low = 0, step = 0;        // of its cells, if it is exact
  std::vector<double> cumulative;  // up to and with each cell

  [[nodiscard]] double share_below(double number) const {
    if (cumulative.empty())
      return deviation > 0 ? std::erfc((mean - number) / deviation / std::numbers::sqrt2) / 2 : number > mean ? 1 : 0;
    const double cell = (number - low) / step + 0.5;
    if (cell <= 0 || cell >= static_cast<double>(cumulative.size())) return cell <= 0 ? 0 : 1;
    const auto index = static_cast<std::size_t>(cell);
    return std::lerp(index > 0 ? cumulative[index - 1] : 0, cumulative[index], cell - std::floor(cell));
  }
};

class Totals {
 public:
  Totals(const Addend& addend, bool averaged) : addend_(addend), averaged_(averaged) {
    for (std::size_t i = 0; i < addend.chances.size(); ++i) mean_ += addend.chances[i] * value_of(i);
    for (std::size_t i = 0; i < addend.chances.size(); ++i)
      variance_ += addend.chances[i] * std::pow(value_of(i) - mean_, 2);
  }

  void add(const GroupSizes& sizes) {
    const double chance = std::min(1.0, sizes.mean / sizes.trials);
    if (chance > 0.999 && sizes.mean < kLongestExact + 0.5) {
      by_size_[std::max<std::size_t>(1, std::lround(sizes.mean))] += sizes.groups;
      return;
    }
    if (sizes.mean > kLongestExact) return add_normal(sizes.groups, sizes.mean, sizes.mean * (1 - chance));
    const double log_none = std::isinf(sizes.trials) ? -sizes.mean : sizes.trials * std::log1p(-chance);
    double share = std::exp(log_none) / -std::expm1(log_none);
    for (double rows = 1; rows <= std::min(sizes.trials, 5.0 * kLongestExact) && share > 1e-15; ++rows) {
      share *= (sizes.mean - chance * (rows - 1)) / (1 - chance) / rows;
      by_size_[static_cast<std::size_t>(rows)] += sizes.groups * share;
    }
  }

  std::vector<Component> components() {
    std::vector<double> chances{1};
    std::size_t longest = kLongestExact;
    while (longest > 0 && !(by_size_[longest] > 0)) --longest;
    for (std::size_t rows = 1; rows < by_size_.size(); ++rows) {
      if (rows <= longest) chances = with_one_more(chances);
      if (!(by_size_[rows] > 0)) continue;
      const auto count = static_cast<double>(rows);
      add_normal(by_size_[rows], count, 0);
      if (rows > longest || variance_ == 0) continue;
      Component& exact = components_.back();
      exact.low = addend_.low * (averaged_ ? 1 : count);
      exact.step = addend_.step / (averaged_ ? count : 1);
      std::partial_sum(chances.begin(), chances.end(), std::back_inserter(exact.cumulative));
    }
    return std::move(components_);
  }

 private:
  [[nodiscard]] double value_of(std::size_t cell) const {
    return addend_.low + static_cast<double>(cell) * addend_.step;
  }

  [[nodiscard]] std::vector<double> with_one_more(const std::vector<double>& chances) const {
    std::vector<double> next(chances.size() + addend_.chances.size() - 1);
    for (std::size_t i = 0; i < chances.size(); ++i) {
      for (std::size_t k = 0; k < addend_.chances.size(); ++k) next[i + k] += chances[i] * addend_.chances[k];
    }
    return next;
  }

  void add_normal(double groups, double rows, double rows_variance) {
    components_.push_back(
        averaged_ ? Component{groups, mean_, std::sqrt(variance_ / rows)}
                  : Component{groups, rows * mean_, std::sqrt(rows * variance_ + rows_variance * mean_ * mean_)});
  }

  const Addend& addend_;
  bool averaged_;
  double mean_ = 0, variance_ = 0;
  std::vector<double> by_size_ =
      std::vector<double>(5 * kLongestExact + 1);  // how many groups have each number of rows
  std::vector<Component> components_;
};

/// Places on the grid between which the total is taken to lie evenly: close together wherever some component has rows.
std::vector<double> band_edges(const std::vector<Component>& components, double grid) {
  constexpr double kReach = 5.5, kMostEdges = 80;
  std::vector<double> edges;
  for (const Component& part : components) {
    double low = part.mean - kReach * part.deviation, high = part.mean + kReach * part.deviation;
    if (!part.cumulative.empty()) {
      low = part.low - part.step / 2;
      high = low + part.step * static_cast<double>(part.cumulative.size());
    }
    for (double i = 0; i <= kMostEdges; ++i)
      edges.push_back(std::ceil(std::lerp(low, high, i / kMostEdges) / grid - 1e-9));
    edges.push_back(edges.back() + 1);
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  const auto stride = static_cast<std::size_t>(std::ceil(static_cast<double>(edges.size()) / (kMostEdges + 2)));
  std::vector<double> kept;
  for (std::size_t i = 0; i + 1 < edges.size(); i += stride) kept.push_back(edges[i]);
  kept.push_back(edges.back());
  return kept;
}

}  // namespace

Addend addend_of(const Distribution& values) {
  auto [low, high] = values.bounds().value_or(std::pair(0.0, 0.0));
  if (values.nulls > 0) std::tie(low, high) = std::pair(std::min(low, 0.0), std::max(high, 0.0));
  const bool is_exact = values.type.is_integer() && high - low < Addend::kCells;
  if (!(high > low)) return {low, 1, {1}};
  const double step = is_exact ? 1 : (high - low) / Addend::kCells;
  Addend addend{is_exact ? low : low + step / 2, step};
  const std::size_t cells = is_exact ? static_cast<std::size_t>(high - low) + 1 : Addend::kCells;
  double before = 0;
  for (std::size_t i = 1; i <= cells; ++i) {
    const double edge = addend.low + (static_cast<double>(i) - 0.5) * step;
    const double so_far = i == cells ? 1 : values.share_below(edge) + (edge > 0 ? values.nulls : 0);
    addend.chances.push_back(so_far - std::exchange(before, so_far));
  }
  // Cells blur where values lie within them, which would add up over a long sum.
  double blurred = 0;
  for (std::size_t i = 0; i < cells; ++i) blurred += addend.chances[i] * (addend.low + static_cast<double>(i) * step);
  addend.low += values.mean() - blurred;
  return addend;
}

Distribution totals(const std::vector<GroupSizes>& sizes, const Addend& addend, const DataType& type, bool averaged) {
  Totals all(addend, averaged);
  for (const GroupSizes& part : sizes) all.add(part);
  const std::vector<Component> components = all.components();
  double largest = 0;
  for (const Component& part : components) largest = std::max(largest, std::abs(part.mean) + part.deviation);
  if (components.empty() || !std::isfinite(largest)) return constant({}, type);
  const double finest = std::max(largest, 1e-200) / kContinuum;
  const double grid = type.is_floating() ? finest : std::max(std::pow(10.0, -type.scale), std::floor(finest));
  const std::vector<double> edges = band_edges(components, grid);
  Distribution values{type};
  double before = 0;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    double so_far = 0;
    for (const Component& part : components)
      so_far += part.weight * (i + 1 == edges.size() ? 1 : part.share_below((edges[i] - 0.5) * grid));
    const double count = edges[i] - edges[i - 1];
    values.ranges.push_back({edges[i - 1] * grid, grid, count, (so_far - std::exchange(before, so_far)) / count});
  }
  values.tidy();
  return values;
}

const GroupSizes& drawn_law(const std::vector<GroupSizes>& sizes, double unit) {
  double rest = 0;
  for (const GroupSizes& part : sizes) rest += unit * part.groups;
  return *std::find_if(sizes.begin(), sizes.end() - 1,
                       [&](const GroupSizes& part) { return (rest -= part.groups) <= 0; });
}

double GroupSizes::chance_of_any(double share) const { return Occupancy{1, trials}.presence(mean * share); }

double GroupSizes::rows() const { return std::max(1.0, mean / chance_of_any(1)); }

double GroupSizes::share_for_chance(double chance) const {
  return (std::isinf(trials) ? -std::log1p(-chance) : -trials * std::expm1(std::log1p(-chance) / trials)) / mean;
}

}  // namespace joinsim::profile
