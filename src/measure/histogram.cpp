#include "measure/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "scenario/columns.h"

namespace joinsim::measure {
namespace {

using scenario::Bucket;
using scenario::Histogram;

constexpr double kBuckets = 64;
constexpr double kFinestGrid = 0x1p44;

/// The widest step that all the numbers lie on, as a multiple of `unit`; 0 if they do not lie on that.
double common_step(std::span<const Seen> seen, double unit) {
  std::int64_t common = 0;
  for (const Seen& value : seen) {
    const double units = value.number / unit;
    if (std::abs(units) > 0x1p52 || std::abs(units - std::round(units)) > std::max(1e-6, std::abs(units) * 1e-15))
      return 0;
    common = std::gcd(common, std::llround(units) - std::llround(seen.front().number / unit));
  }
  return static_cast<double>(std::max<std::int64_t>(common, 1)) * unit;
}

void choose_step(std::span<const Seen> seen, const DataType& type, Histogram& histogram) {
  constexpr int kMostDecimals = 4;
  const double span = seen.back().number - seen.front().number;
  const double least_unit = type.kind == Kind::Decimal    ? std::pow(10.0, -type.scale)
                            : scenario::is_discrete(type) ? 1
                                                          : 0;
  for (int decimals = 0; decimals <= (scenario::is_discrete(type) ? 0 : kMostDecimals); ++decimals) {
    histogram.step = common_step(seen, std::pow(10.0, -decimals));
    if (histogram.step > 0 && span / histogram.step < kFinestGrid) return;
  }
  // A few wild values must not make the steps too coarse for all the others.
  const double low = seen[seen.size() / 100].number, high = seen[seen.size() - 1 - seen.size() / 100].number;
  const double finest = std::max({(high - low) / kFinestGrid, std::max(-low, high) * 0x1p-50, least_unit, 0x1p-900});
  histogram.is_rounded = true;
  histogram.step = std::exp2(std::ceil(std::log2(finest)));  // Powers of two keep the grids of two columns aligned.
}

/// Whether each value lies much further from the one before than its neighbours do, as a month's first does in dates
/// written like 20240201, or a stand-in for "never".
std::vector<bool> wide_gaps(std::span<const Seen> seen) {
  constexpr std::size_t kNeighbours = 12, kMostGaps = 400;
  constexpr double kWide = 30;
  std::vector<std::pair<double, std::size_t>> gaps;
  for (std::size_t i = 1; i < seen.size(); ++i) {
    const std::size_t before = std::min(kNeighbours, i - 1), after = std::min(kNeighbours, seen.size() - 1 - i);
    const auto mean_gap = [&](std::size_t from, std::size_t count) {
      return count > 0 ? (seen[from + count].number - seen[from].number) / static_cast<double>(count) : 0;
    };
    const double usual = std::max(mean_gap(i - 1 - before, before), mean_gap(i, after));
    const double gap = seen[i].number - seen[i - 1].number;
    if (gap > kWide * usual) gaps.emplace_back(gap, i);
  }
  std::ranges::sort(gaps, std::greater());
  std::vector<bool> is_wide(seen.size());
  for (std::size_t i = 0; i < std::min(gaps.size(), kMostGaps); ++i) is_wide[gaps[i].second] = true;
  return is_wide;
}

/// Buckets of equal rows, with smaller ones towards both ends, where outliers would otherwise stretch a whole one.
/// Their shares are still counts of rows.
std::vector<Bucket> cut_into_buckets(const Rest& rest, double step, bool is_rounded) {
  const std::vector<Seen>& seen = rest.seen;
  const std::vector<bool> is_wide = rest.has_real_gaps ? wide_gaps(seen) : std::vector<bool>(seen.size());
  const double total = std::transform_reduce(seen.begin(), seen.end(), 0.0, std::plus(), std::mem_fn(&Seen::rows));
  const double origin = is_rounded ? 0 : seen.front().number;
  const auto on_grid = [&](double number) {
    constexpr double kFurthest = 0x1p100;  // steps, so that counts of them stay finite
    return origin + std::clamp(std::round((number - origin) / step), -kFurthest, kFurthest) * step;
  };
  std::vector<Bucket> buckets;
  double done = 0, room = 0;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const double number = on_grid(seen[i].number);
    const bool is_new = buckets.empty() || number > buckets.back().first + (buckets.back().count - 0.5) * step;
    if (is_new && (buckets.empty() || is_wide[i] || (buckets.back().share >= room && seen[i].rows > 0))) {
      if (!buckets.empty() && !is_wide[i]) buckets.back().count = std::round((number - buckets.back().first) / step);
      buckets.push_back({number});
      room = std::clamp(std::min(3 * done, 0.75 * (total - done)), total / 4096, total / kBuckets);
    }
    buckets.back().count = std::round((number - buckets.back().first) / step) + 1;
    buckets.back().share += seen[i].rows;
    done += seen[i].rows;
  }
  return buckets;
}

/// Neighbours that are as dense as each other, but for chance, become one.
std::vector<Bucket> merged_where_alike(const std::vector<Bucket>& buckets, double step) {
  constexpr double kDeviations = 3, kAlike = 0.04;
  std::vector<Bucket> merged;
  for (const Bucket& bucket : buckets) {
    if (!merged.empty() && bucket.first < merged.back().first + (merged.back().count + 0.5) * step) {
      Bucket& last = merged.back();
      const double rows = last.share + bucket.share, part = bucket.count / (last.count + bucket.count);
      const double expected = rows * part, least = std::min(expected, rows - expected);
      const double miss = std::abs(bucket.share - expected);
      if (miss <= kAlike * least ||
          (miss <= kDeviations * std::sqrt(expected * (1 - part)) && miss <= 0.5 * least + 6)) {
        last = {last.first, last.count + bucket.count, rows};
        continue;
      }
    }
    merged.push_back(bucket);
  }
  return merged;
}

/// The different values among `rows` rows, if a share `coverage` of the steps can have one.
double expected_values(const Histogram& histogram, double rows, double coverage, double clump) {
  double values = 0;
  for (const Bucket& bucket : histogram.buckets)
    values += bucket.count *
              scenario::chance_of_occurring(bucket.share * rows / bucket.count, coverage, histogram.most_rows, clump);
  return values;
}

/// The least coverage that gives as many values as there are. A count within its own error of full coverage is that.
double fitted_coverage(const Histogram& histogram, double rows, double clump) {
  constexpr int kRounds = 40;
  constexpr double kError = 0.01;
  const double most = expected_values(histogram, rows, 1, clump);
  const bool is_saturated = most * clump > (1 - kError) * rows;  // Every draw has a value of its own.
  if (histogram.most_rows > 1 && histogram.distinct > (1 - kError) * most && !is_saturated) return 1;
  const double wanted = std::min(histogram.distinct, most) * (histogram.most_rows > 1 ? 1 - kError / 10 : 1 - 1e-9);
  double low = std::log(1 / kFinestGrid), high = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double middle = (low + high) / 2;
    (expected_values(histogram, rows, std::exp(middle), clump) < wanted ? low : high) = middle;
  }
  return high > -1e-6 ? 1 : std::exp(high);
}

}  // namespace

void set_rest(scenario::Column& column, const Rest& rest) {
  Histogram& histogram = column.measurement->histogram = {};
  if (!(rest.rows > 0)) return;
  histogram.distinct = std::clamp(std::round(rest.distinct), 1.0, std::max(1.0, std::round(rest.rows)));
  if (rest.seen.empty()) {
    histogram.buckets = {{1, histogram.distinct, 1}};
    histogram.most_rows = rest.most_rows;
    // Each of the numbers occurs, which few rows for each would not ensure by chance.
    if (const double mean = rest.rows / histogram.distinct; mean < 4 * column.measurement->clump)
      histogram.most_rows = std::max(mean, 1.0);
    return;
  }
  histogram.step = rest.step;
  if (rest.step == 0) choose_step(rest.seen, column.type, histogram);
  histogram.buckets = merged_where_alike(cut_into_buckets(rest, histogram.step, histogram.is_rounded), histogram.step);
  double seen_rows = 0, steps = 0;
  for (const Bucket& bucket : histogram.buckets) seen_rows += bucket.share, steps += bucket.count;
  for (Bucket& bucket : histogram.buckets) bucket.share /= seen_rows;
  histogram.distinct = std::min(histogram.distinct, steps);
  histogram.most_rows = std::max(rest.most_rows, rest.most_rows > 1 ? rest.rows / histogram.distinct : 1);
  histogram.coverage = fitted_coverage(histogram, rest.rows, column.measurement->clump);
}

void unlist(scenario::Column& column, double table_rows, const std::function<bool(const Value&, double)>& stays) {
  const Histogram old = column.measurement->histogram;
  Rest rest{.rows = column.pattern_share() * table_rows,
            .distinct = old.distinct,
            .most_rows = old.buckets.empty() ? 0 : old.most_rows};
  const bool is_text = !column.type.has_fixed_width();
  double bytes = rest.rows * column.width;
  const auto moved = std::erase_if(column.values, [&](const auto& listed) {
    const double number = is_text ? 0 : to_number(listed.first, column.type), rows = listed.second * table_rows;
    if (!std::isfinite(number) || stays(listed.first, listed.second)) return false;
    if (rows > 0 && !is_text) rest.seen.push_back({number, rows});
    if (is_text) bytes += rows * static_cast<double>(std::get<std::string>(listed.first).size());
    rest = {std::move(rest.seen), true, rest.rows + rows, rest.distinct + (rows > 0 ? 1 : 0),
            std::max(rest.most_rows, std::round(rows))};
    return true;
  });
  // Beside a histogram of numbers only a few heavy values were listed, and it takes their rows as it stands.
  if (moved > 0 && (is_text || old.buckets.empty())) {
    std::ranges::sort(rest.seen, {}, &Seen::number);
    set_rest(column, rest);
  }
  if (is_text && rest.rows > 0) column.width = static_cast<int>(std::max(1.0, std::round(bytes / rest.rows)));
  fit_pattern(column, table_rows);
}

void fit_pattern(scenario::Column& column, double table_rows) {
  const Histogram& histogram = column.measurement->histogram;
  column.pattern = scenario::Pattern::Drawn;
  column.distinct = std::max(1.0, static_cast<double>(column.values.size()));
  if (histogram.buckets.empty()) return;
  column.min = histogram.buckets.front().first;
  column.max = histogram.last();
  const double steps = std::round((column.max - column.min) / histogram.step) + 1;
  const bool is_unique = histogram.most_rows <= 1;
  // Listed values and NULLs take some of a sequence's rows.
  const double wanted = is_unique ? table_rows : std::max(histogram.distinct, steps * histogram.coverage);
  column.step = std::max(1.0, std::floor(steps / wanted)) * histogram.step;
  column.distinct = std::floor((column.max - column.min) / column.step + 1e-6) + 1;
  if (!is_unique) return;
  column.pattern = scenario::Pattern::Sequence;
  column.distinct = std::min(column.distinct, table_rows);
  column.repeat = std::max(1.0, table_rows / column.distinct);
}

}  // namespace joinsim::measure
