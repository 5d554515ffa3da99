#include "profile/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profile/collection.h"

namespace joinsim::profile {
namespace {

/// The widest step of which every distance between the sorted numbers is a multiple; 0 if they lie on no grid.
double common_step(const std::vector<double>& numbers, const DataType& type) {
  const double unit = type.kind == Kind::Decimal ? std::pow(10.0, -type.scale) : 1;
  std::int64_t steps = 0;
  for (const double number : numbers) {
    const double distance = (number - numbers.front()) / unit;
    if (type.is_floating() && distance != std::floor(distance)) return 0;
    steps = std::gcd(steps, std::llround(std::min(distance, 1e18)));
  }
  return static_cast<double>(std::max<std::int64_t>(steps, 1)) * unit;
}

/// One range if the sorted numbers lie evenly, and otherwise one for each eighth of them.
void add_bands(const std::vector<double>& numbers, double share, double most, Distribution& values) {
  constexpr double kUneven = 0.1;
  const double low = numbers.front(), span = numbers.back() - low;
  const auto size = static_cast<double>(numbers.size());
  double step = common_step(numbers, values.type);
  if (step == 0) step = span / std::min(most, kContinuum);
  const double count = std::floor(span / step + 0.5) + 1;
  double worst = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    worst = std::max(worst, std::abs((numbers[i] - low) / span - static_cast<double>(i) / size));
  const std::size_t bands = worst > kUneven ? 8 : 1;
  double from = 0, part = 0;
  for (std::size_t band = 1; band <= bands; ++band) {
    const double to = band == bands ? count : std::round((numbers[numbers.size() * band / bands] - low) / step);
    part += share / static_cast<double>(bands);
    if (to <= from) continue;
    values.ranges.push_back({low + from * step, step, to - from, part / (to - from), {std::min(1.0, most / count)}});
    from = to;
    part = 0;
  }
}

/// Whether the counts are too small to tell from equal ones. Their differences are then noise.
bool differ_by_chance(const Tally& tally, double usual) {
  constexpr double kCountsTell = 100;
  double spread = 0;
  for (const auto& [value, count] : tally.counts) spread += (count - usual) * (count - usual) / usual;
  return usual < kCountsTell && spread < 1.5 * static_cast<double>(tally.counts.size());
}

bool fill_their_range(const Tally& tally, const Distribution& values) {
  std::vector<double> numbers;
  for (const auto& [value, count] : tally.counts) numbers.push_back(values.number_of(value));
  if (numbers.empty() || !std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    return false;
  std::ranges::sort(numbers);
  const double step = common_step(numbers, values.type);
  return step > 0 && (numbers.back() - numbers.front()) / step < 1.1 * static_cast<double>(numbers.size());
}

/// Values too many to list, of which only the size is known.
void add_unknown_values(const std::vector<const Value*>& draws, double share, double most, Distribution& values) {
  const double count = std::clamp(most, kListedRange + 1, kContinuum);
  if (values.type.is_nested()) {
    Distribution listed{values.type};
    for (const Value* value : draws) listed.points.push_back({*value, 1});
    listed.tidy();
    values.spell_like(collections_of(values.type, contents_of(listed), count));
  } else {
    double length = 0;
    for (const Value* value : draws) length += static_cast<double>(std::get<std::string>(*value).size());
    values.width = static_cast<int>(std::lround(length / static_cast<double>(draws.size())));
    values.is_text = values.is_stand_in = true;
  }
  values.ranges.push_back({0, 1, count, share / count});
}

}  // namespace

Tally::Tally(std::vector<Value> values) : draws(static_cast<double>(values.size())) {
  nulls = static_cast<double>(std::erase_if(values, is_null));
  std::ranges::sort(values, precedes);
  for (Value& value : values) {
    if (counts.empty() || !same_value(counts.back().first, value)) counts.emplace_back(std::move(value), 0);
    ++counts.back().second;
  }
}

Tally Tally::of(const std::function<Value(std::size_t, std::size_t)>& draw, std::size_t most) {
  const auto tally = [&](std::size_t count) {
    std::vector<Value> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = draw(i, count);
    return Tally(std::move(values));
  };
  Tally first = tally(std::min(kFewDraws, most));
  if (most <= kFewDraws) return first;
  const auto different = static_cast<double>(first.counts.size());
  const bool is_plain_to_see = first.seen(1) == 0 && different <= 8;
  return is_plain_to_see || different + first.nulls == first.draws ? first : tally(most);
}

double Tally::seen(double times) const {
  return static_cast<double>(std::ranges::count(counts, times, [](const auto& entry) { return entry.second; }));
}

/// The share of draws that were seen once estimates the share of rows whose value was not seen at all (Good-Turing).
bool Tally::is_complete() const { return is_exhaustive || seen(1) <= 0.02 * draws; }

/// Chao's estimate.
double Tally::distinct() const {
  return seen(2) == 0 && !is_complete()
             ? kUnbounded
             : static_cast<double>(counts.size()) + seen(1) * seen(1) / (2 * std::max(seen(2), 1.0));
}

std::optional<Distribution> as_padded_numbers(const Tally& tally, const DataType& type) {
  if (!type.is_string() || tally.counts.empty()) return std::nullopt;
  Distribution digits{type};
  for (const auto& [value, count] : tally.counts) {
    if (const auto& text = std::get<std::string>(value); text.starts_with('0'))
      digits.width = static_cast<int>(text.size());
  }
  const auto is_spelt_so = [&](const auto& entry) { return !std::isnan(digits.number_of(entry.first)); };
  return std::ranges::all_of(tally.counts, is_spelt_so) ? std::optional(digits) : std::nullopt;
}

Distribution fitted(const Tally& tally, const DataType& type, double most) {
  constexpr double kMostListed = 1200;
  const auto digits = as_padded_numbers(tally, type);
  Distribution values = digits.value_or(Distribution{type});
  values.nulls = tally.draws > 0 ? tally.nulls : 1;
  const bool has_numbers = type.has_fixed_width() || digits;
  const auto different = static_cast<double>(tally.counts.size());
  const double usual = (tally.draws - tally.nulls) / different;
  const bool is_even = !tally.is_exhaustive && differ_by_chance(tally, usual);
  const bool lists_all =
      tally.is_complete() && different <= kMostListed && !(is_even && has_numbers && fill_their_range(tally, values));
  std::vector<const Value*> rest;
  std::vector<double> numbers;
  for (const auto& [value, count] : tally.counts) {
    const double number = has_numbers ? values.number_of(value) : 0;
    if (lists_all || count > usual + 6 * std::sqrt(usual) || !std::isfinite(number)) {
      values.points.push_back({value, lists_all && is_even ? usual : count});
    } else {
      rest.insert(rest.end(), static_cast<std::size_t>(count), &value);
      numbers.insert(numbers.end(), static_cast<std::size_t>(count), number);
    }
  }
  std::ranges::sort(numbers);
  const auto share = static_cast<double>(rest.size());
  if (!rest.empty() && !has_numbers) {
    add_unknown_values(rest, share, std::min(most, tally.distinct()), values);
  } else if (!rest.empty() && numbers.front() == numbers.back()) {
    values.points.push_back({*rest.front(), share});
  } else if (!rest.empty()) {
    add_bands(numbers, share, most, values);
  }
  values.tidy();
  return values;
}

}  // namespace joinsim::profile
