#include "profile/distribution.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/random.h"
#include "profile/unsafe_row.h"
#include "scenario/measurement.h"

namespace joinsim::profile {
namespace {

constexpr double kGridTolerance = 1e-6;
constexpr std::size_t kMostRanges = 96;

bool value_less(const Point& a, const Point& b) { return compare(a.value, b.value) < 0; }

/// Equal coverage is taken for the same subset of the values, and unequal coverage for separate subsets.
Occupancy together(const Occupancy& a, const Occupancy& b) {
  const bool is_same_subset = std::abs(a.coverage - b.coverage) < 1e-9;
  return {is_same_subset ? a.coverage : std::min(1.0, a.coverage + b.coverage), std::max(a.cap, b.cap),
          std::max(a.clump, b.clump)};
}

void merge_points(std::vector<Point>& points) {
  // They mostly come as a few lists that are in order already.
  constexpr int kFewRuns = 24;
  auto sorted_end = std::is_sorted_until(points.begin(), points.end(), value_less);
  for (int runs = 0; sorted_end != points.end(); ++runs) {
    if (runs == kFewRuns) std::stable_sort(sorted_end, points.end(), value_less);
    const auto run_end = std::is_sorted_until(sorted_end, points.end(), value_less);
    std::inplace_merge(points.begin(), std::exchange(sorted_end, run_end), run_end, value_less);
  }
  std::vector<Point> merged;
  merged.reserve(points.size());
  for (auto& point : points) {
    if (merged.empty() || value_less(merged.back(), point)) {
      merged.push_back(std::move(point));
    } else if (point.share > 0) {
      merged.back().occupancy =
          merged.back().share > 0 ? together(merged.back().occupancy, point.occupancy) : point.occupancy;
      merged.back().share += point.share;
    }
  }
  points = std::move(merged);
}

void merge_ranges(std::vector<Range>& ranges) {
  std::erase_if(ranges, [](const Range& range) { return range.count < 1 || !(range.each > 0); });
  std::ranges::sort(ranges, {}, [](const Range& range) { return std::tie(range.first, range.step, range.count); });
  const bool is_crowded = ranges.size() > kMostRanges;
  std::vector<Range> merged;
  for (const auto& range : ranges) {
    Range* last = merged.empty() || merged.back().step != range.step ? nullptr : &merged.back();
    if (last != nullptr && last->first == range.first && last->count == range.count) {
      last->occupancy = together(last->occupancy, range.occupancy);
      last->each += range.each;
    } else if (last != nullptr && last->at(last->count) == range.first &&
               ((is_crowded && (&range - ranges.data()) % 2 == 1) ||
                (last->each == range.each && last->occupancy.coverage == range.occupancy.coverage))) {
      last->each = (last->each * last->count + range.each * range.count) / (last->count + range.count);
      last->count += range.count;
    } else {
      merged.push_back(range);
    }
  }
  ranges = std::move(merged);
}

std::string hexadecimal_text(double number, int width) {
  std::string text(static_cast<std::size_t>(width), '0');
  const auto whole = static_cast<std::uint64_t>(number);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < text.size(); ++i, bits >>= 4) {
    // An odd multiplier permutes the low digits, so that short texts of different numbers differ.
    if (i % 16 == 0) bits = i == 0 ? whole * 0x9E3779B97F4A7C15 : random_bits(whole, i);
    text[i] = "0123456789abcdef"[bits & 15];
  }
  return text;
}

double mean_entries(const std::vector<std::pair<const Distribution*, double>>& parts) {
  double entries = 0, all_rows = 0;
  for (const auto& [values, rows] : parts) {
    entries += values->contents ? values->contents->length * rows : 0;
    all_rows += values->contents ? rows : 0;
  }
  return all_rows > 0 ? entries / all_rows : 0;
}

/// The one run of digits in a text such as "order-17", which a spelling has probably kept.
double digits_in(const std::string& text) {
  const std::size_t start = std::min(text.find_first_of("0123456789"), text.size());
  const auto number = parse_value(text.substr(start, text.find_first_not_of("0123456789", start) - start), kLong);
  return number ? to_number(*number, kLong) : kNotANumber;
}

}  // namespace

double Occupancy::presence(double mean) const { return scenario::chance_of_occurring(mean, coverage, cap, clump); }

Occupancy Occupancy::thinned(double kept) const {
  if (!(clump > 1 && kept > 0 && kept < 1)) return *this;
  const double left = std::max(1.0, clump * kept / -std::expm1(clump * std::log1p(-kept)));
  return {coverage, std::max(1.0, cap * left / clump), left, blur};
}

bool Range::holds(double number) const {
  const double index = (number - first) / step;
  return index > -kGridTolerance && index < count - 1 + kGridTolerance &&
         std::abs(index - std::nearbyint(index)) < kGridTolerance;
}

double Range::count_below(double number, bool inclusive) const {
  const double index = (number - first) / step;
  return std::clamp(inclusive ? std::floor(index + kGridTolerance) + 1 : std::ceil(index - kGridTolerance), 0.0, count);
}

Range Range::part(double from_index, double to_index) const {
  return {at(from_index), step, to_index - from_index, each, occupancy};
}

double Distribution::tidy() {
  merge_points(points);
  merge_ranges(ranges);
  std::vector<Point> listed;
  for (const auto& range : ranges) {
    for (double k = 0; range.count <= kListedRange && k < range.count; ++k) {
      Value value = value_at(range.at(k));
      // Random text does not say which number it came from, so point_for() cannot find its range.
      if (is_null(value)) {
        nulls += range.each;
      } else if (is_text) {
        points.push_back({std::move(value), range.each, range.occupancy});
      } else if (find_point(value) == nullptr) {
        listed.push_back(point_for(value, range.at(k)));
      }
    }
  }
  std::erase_if(ranges, [](const Range& range) { return range.count <= kListedRange; });
  std::ranges::sort(listed, value_less);
  std::unique_copy(listed.begin(), listed.end(), std::back_inserter(points),
                   [](const Point& a, const Point& b) { return !value_less(a, b) && !value_less(b, a); });
  if (!listed.empty() || is_text) merge_points(points);

  for (auto& point : points) {
    if (!spelling || std::isnan(point.number)) point.number = number_of(point.value);
  }
  std::erase_if(points, [&](const Point& point) {
    return !(point.share > 0) &&
           std::ranges::none_of(ranges, [&](const Range& range) { return range.holds(point.number); });
  });
  double total = nulls;
  for (const auto& point : points) total += point.share;
  for (auto& range : ranges) {
    const auto replaced = std::ranges::count_if(points, [&](const Point& point) { return range.holds(point.number); });
    total += range.share = range.each * (range.count - static_cast<double>(replaced));
  }
  if (!(total > 0)) return 0;
  nulls /= total;
  for (auto& point : points) point.share /= total;
  for (auto& range : ranges) {
    range.each /= total;
    range.share /= total;
  }
  return total;
}

void Distribution::spell_like(const Distribution& other) {
  width = other.width;
  is_text = other.is_text;
  is_stand_in = other.is_stand_in;
  spelling = other.spelling;
  contents = other.contents;
}

Value Distribution::value_at(double number) const {
  if (spelling) return (*spelling)(number);
  return is_text ? hexadecimal_text(number, width) : from_number(number, type, width);
}

double Distribution::number_of(const Value& value) const {
  if (type.has_fixed_width()) return to_number(value, type);
  if (is_text || type.is_nested()) return kNotANumber;
  const auto& text = std::get<std::string>(value);
  const double number = (text.starts_with('-') ? -1 : 1) * digits_in(text);
  return !std::isnan(number) && value_at(number) == value ? number : kNotANumber;
}

const Point* Distribution::find_point(const Value& value) const {
  const auto found =
      std::ranges::partition_point(points, [&](const Point& point) { return compare(point.value, value) < 0; });
  return found != points.end() && compare(found->value, value) == 0 ? &*found : nullptr;
}

Point Distribution::point_for(const Value& value, double likely) const {
  if (const Point* listed = find_point(value)) return *listed;
  Point point{value, 0, {}, spelling && !std::isnan(likely) && value_at(likely) == value ? likely : number_of(value)};
  for (const auto& range : ranges) {
    if (!range.holds(point.number)) continue;
    point.occupancy = point.share > 0 ? together(point.occupancy, range.occupancy) : range.occupancy;
    point.share += range.each;
  }
  return point;
}

double Distribution::distinct(double rows) const {
  double count = 0;
  for (const auto& point : points) count += point.occupancy.presence(point.share * rows);
  for (const auto& range : ranges) count += range.share / range.each * range.occupancy.presence(range.each * rows);
  return count;
}

double Distribution::clump() const {
  if (!ranges.empty()) return ranges[0].occupancy.clump;
  return points.empty() ? 1 : std::ranges::max_element(points, {}, &Point::share)->occupancy.clump;
}

double Distribution::share_below(double number, bool inclusive) const {
  double total = 0;
  for (const auto& point : points)
    total += point.number < number || (inclusive && point.number == number) ? point.share : 0;
  for (const auto& range : ranges) total += range.share * range.count_below(number, inclusive) / range.count;
  return total;
}

std::optional<std::pair<double, double>> Distribution::bounds() const {
  double low = kUnbounded, high = -kUnbounded;
  for (const auto& point : points) {
    if (!(point.share > 0) || !std::isfinite(point.number)) continue;
    low = std::min(low, point.number);
    high = std::max(high, point.number);
  }
  for (const auto& range : ranges) {
    low = std::min(low, range.first);
    high = std::max(high, range.last());
  }
  return low <= high ? std::optional(std::pair(low, high)) : std::nullopt;
}

Value Distribution::quantile(double unit) const {
  if ((unit -= nulls) < 0) return {};
  for (const auto& point : points) {
    if ((unit -= point.share) < 0) return point.value;
  }
  return quantile_of_ranges(unit);
}

Value Distribution::quantile_of_ranges(double unit, double gap) const {
  for (const auto& range : ranges) {
    if (unit >= range.share && &range != &ranges.back()) {
      unit -= range.share;
      continue;
    }
    double index = std::min(std::floor(unit / range.share * range.count), range.count - 1);
    const double spacing =
        std::floor(std::min((range.occupancy.cap > 1 ? gap : 1) / range.occupancy.coverage, range.count));
    if (spacing > 1) {
      const double cell = std::floor(index / spacing);
      index =
          std::min(std::floor((cell + random_unit(0, static_cast<std::uint64_t>(cell))) * spacing), range.count - 1);
    }
    return value_at(range.at(index));
  }
  return points.empty() ? Value() : points.back().value;
}

double Distribution::mean() const {
  double total = 0;
  for (const auto& point : points) total += std::isfinite(point.number) ? point.share * point.number : 0;
  for (const auto& range : ranges) total += range.share * (range.first + range.last()) / 2;
  return total;
}

double Distribution::mean_length(int unit) const {
  if (type.has_fixed_width()) return 0;
  const auto size_of = [&](const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr ? std::ceil(static_cast<double>(text->size()) / unit) * unit
                           : bytes_beyond_field(value, type);
  };
  std::vector<double> of_parts;
  for (std::size_t i = 0; contents && i < contents->parts.size(); ++i)
    of_parts.push_back(contents->parts[i]->mean_length(kWordSize));
  double total = 0;
  for (const auto& point : points)
    total += point.share * (contents ? nested_size(type, contents->length, of_parts) : size_of(point.value));
  for (const auto& range : ranges) {
    if (is_text) {
      total += range.share * std::ceil(static_cast<double>(width) / unit) * unit;
    } else {
      total += range.share * (contents ? nested_size(type, contents->length, of_parts)
                                       : size_of(value_at(range.at(std::floor(range.count / 2)))));
    }
  }
  return total;
}

Distribution constant(const Value& value, const DataType& type) {
  Distribution result{type};
  if (is_null(value)) {
    result.nulls = 1;
  } else {
    result.points.push_back({value, 1, {1, 1}});
  }
  result.tidy();
  return result;
}

Distribution uniform(const DataType& type, double first, double step, double count, Occupancy occupancy) {
  Distribution result{type};
  result.ranges.push_back({first, step > 0 ? step : 1, step > 0 ? std::max(1.0, std::floor(count)) : 1, 1, occupancy});
  result.tidy();
  return result;
}

Distribution random_text(const DataType& type, int width) {
  Distribution result{.type = type, .width = std::max(width, 0), .is_text = true};
  result.ranges.push_back({0, 1, std::min(std::pow(16.0, result.width), kContinuum), 1});
  result.tidy();
  return result;
}

Distribution aligned_with(const Distribution& values, const Distribution& other) {
  Distribution result = values.blank();
  result.nulls = values.nulls;
  result.points = values.points;
  for (const auto& point : other.points) {
    if (values.ranges.empty() || values.find_point(point.value) != nullptr) continue;
    if (Point own = values.point_for(point.value, point.number); own.share > 0) result.points.push_back(std::move(own));
  }
  merge_points(result.points);
  for (const auto& range : values.ranges) {
    std::vector<double> cuts{0, range.count};
    for (const auto& cutter : other.ranges)
      cuts.insert(cuts.end(), {range.count_below(cutter.first), range.count_below(cutter.last(), true)});
    std::ranges::sort(cuts);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] > cuts[i - 1]) result.ranges.push_back(range.part(cuts[i - 1], cuts[i]));
    }
  }
  return result;
}

Distribution mixture(const std::vector<std::pair<const Distribution*, double>>& parts) {
  const auto is_first = [&](const auto& part) { return part.first == parts[0].first; };
  if (std::ranges::all_of(parts, is_first)) return *parts[0].first;
  const bool has_ranges = std::ranges::any_of(parts, [](const auto& part) { return !part.first->ranges.empty(); });
  Distribution outline = parts[0].first->blank();
  for (const auto& [values, rows] : parts) {
    if (outline.ranges.empty() && !values->ranges.empty()) outline.spell_like(*values);
    if (has_ranges) outline.points.insert(outline.points.end(), values->points.begin(), values->points.end());
    outline.ranges.insert(outline.ranges.end(), values->ranges.begin(), values->ranges.end());
  }
  merge_points(outline.points);
  Distribution result = outline.blank();
  if (outline.contents)
    result.contents = std::make_shared<const Contents>(Contents{mean_entries(parts), outline.contents->parts});
  for (const auto& [values, rows] : parts) {
    Distribution part = aligned_with(*values, outline);
    result.nulls += part.nulls * rows;
    for (auto& point : part.points)
      result.points.push_back({std::move(point.value), point.share * rows, point.occupancy, point.number});
    for (auto& range : part.ranges)
      result.ranges.push_back({range.first, range.step, range.count, range.each * rows, range.occupancy});
  }
  result.tidy();
  return result;
}

Distribution repeated(Distribution values, double rows, double times, double clump) {
  const auto repeat = [&](Occupancy& occupancy, double mean) {
    const double present = occupancy.presence(mean);
    if (present > 0)
      occupancy = {
          present, mean * times / present,
          std::min(mean * times / present, std::max(clump, occupancy.clump > 1 ? occupancy.clump * times : 1))};
  };
  for (auto& point : values.points) repeat(point.occupancy, point.share * rows);
  for (auto& range : values.ranges) repeat(range.occupancy, range.each * rows);
  return values;
}

Distribution with_thinner_clumps(Distribution values, double kept) {
  for (auto& point : values.points) point.occupancy = point.occupancy.thinned(kept);
  for (auto& range : values.ranges) range.occupancy = range.occupancy.thinned(kept);
  return values;
}

}  // namespace joinsim::profile
