#include "profile/image.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.h"
#include "function/coercion.h"
#include "plan/evaluate.h"
#include "profile/draw.h"
#include "profile/fit.h"

namespace joinsim::profile {
namespace {

/// Values that several others map to. Each of those adds to the chance that it occurs, and to how often it can.
class MappedPoints {
 public:
  void add(const Value& value, double share, Occupancy occupancy, double number = kNotANumber) {
    if (is_null(value)) {
      nulls_ += share;
      return;
    }
    const auto [found, is_new] = points_.try_emplace(value, Point{value, share, occupancy, number});
    if (is_new) return;
    Point& point = found->second;
    const double expected = point.occupancy.coverage * point.occupancy.cap + occupancy.coverage * occupancy.cap;
    point.share += share;
    point.occupancy.coverage = 1 - (1 - point.occupancy.coverage) * (1 - occupancy.coverage);
    point.occupancy.cap =
        point.occupancy.coverage > 0 ? std::max(1.0, expected / point.occupancy.coverage) : kUnbounded;
  }

  [[nodiscard]] std::size_t size() const { return points_.size(); }

  void add_to(Distribution& values) {
    values.nulls += nulls_;
    for (auto& entry : points_) values.points.push_back(std::move(entry.second));
  }

 private:
  std::map<Value, Point, decltype(&precedes)> points_{precedes};
  double nulls_ = 0;
};

class Image {
 public:
  Image(const Distribution& input, const ExprPtr& expr) : input_(input), expr_(expr), type_(expr->type) {
    for (const Range& range : input.ranges) {
      values_in_ranges_ += range.count;
      share_in_ranges_ += range.share;
    }
  }

  Distribution result() {
    MappedPoints listed;
    listed.add(mapped(Value()), input_.nulls, {});
    for (const Point& point : input_.points)
      listed.add(mapped(point.value), point.share, point.occupancy, point.number);
    if (input_.ranges.empty()) return with_points({type_}, listed);
    if (auto kept = keeping_number_line()) return with_points(std::move(*kept), listed);
    if (auto all = every_value()) return beside_points(*all, listed);
    const Tally tally =
        Tally::of([&](std::size_t index, std::size_t count) { return drawn(index, count); }, most_draws_);
    if (type_.has_fixed_width() || tally.is_complete() || tally.nulls > 0 || as_padded_numbers(tally, type_))
      return beside_points(fitted(tally, type_, most_values()), listed);
    if (auto text = as_random_text(tally)) return beside_points(*text, listed);
    // Values that repeat far apart are scattered as by a hash, so no range of the input stands for them.
    const double run = run_length(input_.ranges.front());
    if (tally.distinct() < values_in_ranges_ / run / 2)
      return beside_points(fitted(tally, type_, most_values() / run), listed);
    return with_points(respelled(run), listed);
  }

 private:
  [[nodiscard]] Value mapped(const Value& value) const { return evaluate_at(*expr_, value); }
  [[nodiscard]] Value at(const Range& range, double index) const { return mapped(input_.value_at(range.at(index))); }

  /// The first two are the ends, which bound the image of a function that only rises or falls.
  [[nodiscard]] Value drawn(std::size_t index, std::size_t count) const {
    if (index < 2)
      return index == 0 ? at(input_.ranges.front(), 0) : at(input_.ranges.back(), input_.ranges.back().count - 1);
    double unit =
        (static_cast<double>(index - 2) + random_unit(0, index)) / static_cast<double>(count - 2) * share_in_ranges_;
    auto range = input_.ranges.begin();
    for (; range + 1 != input_.ranges.end() && unit >= range->share; ++range) unit -= range->share;
    return at(*range, std::min(std::floor(unit / range->share * range->count), range->count - 1));
  }

  [[nodiscard]] double most_values() const {
    double most = 0;
    for (const Range& range : input_.ranges) most += std::ceil(range.count * range.occupancy.coverage);
    return most;
  }

  static Distribution with_points(Distribution values, MappedPoints& listed) {
    listed.add_to(values);
    values.tidy();
    return values;
  }

  /// Where several values may map to one, a listed value adds to a range that holds it rather than replacing it.
  [[nodiscard]] Distribution beside_points(const Distribution& of_ranges, MappedPoints& listed) const {
    if (share_in_ranges_ > 1 - 1e-12) return of_ranges;
    const Distribution of_points = with_points(of_ranges.blank(), listed);
    return mixture({{&of_ranges, share_in_ranges_}, {&of_points, 1 - share_in_ranges_}});
  }

  /// The image, if the function leaves values as they are, or only shifts and stretches their numbers.
  [[nodiscard]] std::optional<Distribution> keeping_number_line() const {
    std::vector<Value> probes;
    bool is_identity = type_ == input_.type;
    for (std::size_t i = 0; i < 8; ++i) {
      const Range& range = i % 2 == 0 ? input_.ranges.front() : input_.ranges.back();
      const double index = i == 0 ? 0 : i == 1 ? range.count - 1 : std::floor(even_unit(0, i) * range.count);
      probes.push_back(at(range, index));
      is_identity = is_identity && probes.back() == input_.value_at(range.at(index));
    }
    auto image = type_.has_fixed_width() ? Distribution{type_} : as_padded_numbers(Tally(std::move(probes)), type_);
    if (is_identity && !image) {
      image = input_.blank();
      image->ranges = input_.ranges;
      return image;
    }
    for (std::size_t i = 0; image && i < input_.ranges.size(); ++i) {
      const auto moved = affine_image(input_.ranges[i], *image);
      if (!moved) return std::nullopt;
      image->ranges.push_back(*moved);
    }
    return image;
  }

  [[nodiscard]] std::optional<Range> affine_image(const Range& range, const Distribution& image) const {
    const auto number_at = [&](double index) {
      const Value value = at(range, index);
      return is_null(value) ? kNotANumber : image.number_of(value);
    };
    const double first = number_at(0), last = number_at(range.count - 1), step = (last - first) / (range.count - 1);
    const double tolerance = 1e-9 * std::abs(step) * (type_.is_floating() ? range.count : 1);
    for (std::size_t i = 0; i < 8; ++i) {
      const double index = std::floor(even_unit(0, i) * range.count);
      if (!(std::abs(number_at(index) - first - index * step) <= tolerance)) return std::nullopt;
    }
    if (step == 0) return std::nullopt;
    return Range{std::min(first, last), std::abs(step), range.count, range.each, range.occupancy};
  }

  /// The exact image of short ranges, unless it is too long a list.
  [[nodiscard]] std::optional<Distribution> every_value() const {
    constexpr std::size_t kMostListed = 400;
    if (values_in_ranges_ > static_cast<double>(most_draws_)) return std::nullopt;
    MappedPoints all;
    for (const Range& range : input_.ranges) {
      for (double index = 0; index < range.count; ++index) {
        const Value value = input_.value_at(range.at(index));
        if (input_.find_point(value) == nullptr) all.add(mapped(value), range.each, range.occupancy);
        if (all.size() > kMostListed) return std::nullopt;
      }
    }
    return with_points({type_}, all);
  }

  /// A part of random text is shorter random text.
  [[nodiscard]] std::optional<Distribution> as_random_text(const Tally& tally) const {
    if (!input_.is_text || !type_.is_string()) return std::nullopt;
    const std::size_t width = std::get<std::string>(tally.counts.front().first).size();
    const auto is_like = [&](const auto& entry) {
      const auto& text = std::get<std::string>(entry.first);
      return text.size() == width && text.find_first_not_of("0123456789abcdef") == std::string::npos;
    };
    const double count = std::pow(16.0, width);
    if (count >= values_in_ranges_ || !std::ranges::all_of(tally.counts, is_like)) return std::nullopt;
    Distribution text{
        .type = type_, .width = static_cast<int>(width), .is_text = true, .is_stand_in = input_.is_stand_in};
    text.ranges.push_back({0, 1, count, 1});
    text.tidy();
    return text;
  }

  /// How many neighbours in the middle of the range map to one value, as the seconds of a day do to its date.
  [[nodiscard]] double run_length(const Range& range) const {
    const auto end_of_run = [&](double start) {
      const Value value = at(range, start);
      double same = start, other = start + 1;
      for (; other < range.count && at(range, other) == value; other += other - start) same = other;
      for (other = std::min(other, range.count); other - same > 1;) {
        const double middle = std::floor((same + other) / 2);
        (at(range, middle) == value ? same : other) = middle;
      }
      return other;
    };
    const double start = end_of_run(std::floor(range.count / 2));
    return start < range.count ? end_of_run(start) - start : 1;
  }

  /// The input's own numbers stand for the results, with one number for each run of equal results.
  [[nodiscard]] Distribution respelled(double run) const {
    Distribution values{.type = type_, .is_stand_in = input_.is_stand_in};
    values.spelling = std::make_shared<const Spelling>(
        [source = input_.blank(), expr = expr_](double number) { return evaluate_at(*expr, source.value_at(number)); });
    for (const Range& range : input_.ranges) {
      const double step = range.step * run, count = std::max(1.0, std::round(range.count / run));
      const double first = run > 1 ? std::ceil(range.first / step) * step : range.first;
      values.ranges.push_back(
          {first, step, count, range.each * range.count / count, run > 1 ? Occupancy() : range.occupancy});
    }
    return values;
  }

  const Distribution& input_;
  const ExprPtr& expr_;
  const DataType& type_;
  const std::size_t most_draws_ = affordable_draws(*expr_);
  double values_in_ranges_ = 0, share_in_ranges_ = 0;
};

/// Whether a cast leaves each value near where it was on the number line.
bool casts_along_line(const Distribution& values, const DataType& to) {
  const DataType& from = values.type;
  if (values.spelling || values.is_text) return false;
  if (from.is_temporal() && to.is_temporal()) return true;
  if (from.is_string()) return to.is_numeric();
  return to.is_string() ? from.is_integer() : from.is_numeric() && to.is_numeric();
}

/// The finest step that the type can hold around a number.
double resolution(const DataType& type, double number) {
  if (!type.is_floating()) return type.kind == Kind::Timestamp ? 0 : std::pow(10.0, -type.scale);
  const int digits =
      type.kind == Kind::Float ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  return number == 0 ? 0 : std::ldexp(1, std::ilogb(number) + 1 - digits);
}

/// A range of a finer step than the type holds loses values, and those left occur more often.
Range cast_range(Range range, const DataType& from, const DataType& to) {
  if (from.is_temporal() && (from == kDate) != (to == kDate)) {
    const double first = to_number(cast_value(from_number(range.first, from), from, to, false), to);
    range.step *= from == kDate ? kSecondsPerDay : 1 / kSecondsPerDay;
    range.first = first;
  }
  const double finest = resolution(to, std::max(std::abs(range.first), std::abs(range.last())));
  if (range.step >= finest * (1 - 1e-9) || (from.is_floating() && to.is_floating())) return range;
  const double count = std::floor((range.count - 1) * range.step / finest) + 1, merged = range.count / count;
  const Occupancy occupancy{std::min(1.0, range.occupancy.coverage * merged),
                            range.occupancy.cap * std::max(1.0, merged * range.occupancy.coverage)};
  return {std::floor(range.first / finest) * finest, finest, count, range.share / count, occupancy};
}

}  // namespace

Distribution image_of(const Distribution& input, const ExprPtr& expr) { return Image(input, expr).result(); }

Distribution converted(const Distribution& values, const DataType& type) {
  if (values.type == type) return values;
  if (!can_cast(values.type, type)) return uniform(type, 1, 1, values.distinct(kContinuum));
  if (!casts_along_line(values, type)) return image_of(values, call(Op::Cast, type, {column({0, "", values.type})}));
  Distribution result{.type = type, .spacing = type.is_numeric() ? values.spacing : 0, .nulls = values.nulls};
  MappedPoints listed;
  for (const auto& point : values.points)
    listed.add(cast_leniently(point.value, values.type, type), point.share, point.occupancy);
  listed.add_to(result);
  for (const Range& range : values.ranges) result.ranges.push_back(cast_range(range, values.type, type));
  result.tidy();
  return result;
}

}  // namespace joinsim::profile
