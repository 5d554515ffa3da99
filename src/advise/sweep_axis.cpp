#include "advise/sweep_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace joinsim::advise {
namespace {

using Reader = std::function<std::optional<double>(const std::string&)>;

double to_digits(double number, int digits) { return std::stod(fmt::format("{:.{}g}", number, digits)); }

/// A whole number with a suffix, which both Spark's grammar and the scenario's accept.
std::string spell_size(double bytes) {
  int power = 0;
  for (; power < 5 && (bytes >= 1024 * 100 || (bytes >= 1024 && std::abs(std::remainder(bytes, 1024)) < 0.5)); ++power)
    bytes /= 1024;
  const double rounded = bytes > 2000 ? to_digits(bytes, 4) : std::round(bytes);
  return rounded >= 1024 && std::fmod(rounded, 1024) == 0 && power < 5
             ? fmt::format("{:.0f}{}", rounded / 1024, "kmgtp"[power])
             : fmt::format("{:.0f}{}", rounded, "bkmgtp"[power]);
}

template <typename Parse>
Reader reader_of(Parse parse) {
  return [parse](const std::string& text) { return parse(text) ? std::optional(parse(text)->value) : std::nullopt; };
}

/// Finds the one kind of quantity that all the values are.
void find_kind(const std::string& key, const std::vector<std::string>& values, Axis& axis) {
  const auto all = [&](auto test) { return std::ranges::all_of(values, test); };
  const auto try_kind = [&](const Reader& read, std::function<std::string(double)> spell) {
    if (axis.spell || !all([&](const std::string& value) { return value == "-1" || read(value).has_value(); })) return;
    axis.spell = std::move(spell);
    axis.read = [read](const std::string& value) { return read(value).value_or(-1); };
  };
  const bool is_count = key.ends_with("rows") || key.ends_with("files") || key.ends_with("distinct");
  const bool is_fraction = key.ends_with("scale") || key.ends_with("zipf") || key.ends_with("slowdown") ||
                           !all([](const std::string& value) {
                             return parse_count(value).value_or(0) == std::floor(parse_count(value).value_or(0));
                           });
  if (is_count || all([](const std::string& value) { return parse_value(value, kDouble).has_value(); })) {
    try_kind(parse_count, [is_fraction](double number) {
      return is_fraction ? fmt::format("{:.3g}", number) : fmt::format("{:.0f}", to_digits(number, 4));
    });
  }
  if (key.ends_with("imeout") || key.ends_with("time") || key.ends_with("time_per_row") || key.ends_with("startup")) {
    try_kind(reader_of(parse_duration), [](double seconds) {
      return seconds >= 10 ? fmt::format("{:.0f}s", seconds) : fmt::format("{:.0f}us", seconds * 1e6);
    });
  }
  try_kind(reader_of(parse_size), spell_size);
  const bool in_bits = lower(values[0]).find("bit") != std::string::npos;
  try_kind(reader_of(parse_rate), [in_bits](double rate) {
    return in_bits ? fmt::format("{}Mbit", to_digits(rate * 8e-6, 3)) : spell_size(rate) + "/s";
  });
  try_kind(
      [](const std::string& text) {
        return text.ends_with('%') ? parse_count(text.substr(0, text.size() - 1)) : std::nullopt;
      },
      [](double percent) { return fmt::format("{:.3g}%", percent); });
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (auto& value : values) value = trim(value);
  return values;
}

void fill_range(const std::string& place, const std::string& text, Axis& axis) {
  constexpr double kDefaultPoints = 9;
  const std::size_t dots = text.find(".."), colon = std::min(text.find(':', dots), text.size());
  const std::vector<std::string> ends{text.substr(0, dots), text.substr(dots + 2, colon - dots - 2)};
  const double points = colon == text.size() ? kDefaultPoints : parse_count(text.substr(colon + 1)).value_or(0);
  if (points < 2 || points > kMaxSweepPoints)
    throw InputError(place, fmt::format("a range has from 2 to {} points", kMaxSweepPoints));
  find_kind(axis.points.key, ends, axis);
  if (!axis.spell || !(axis.read(ends[0]) > 0) || !(axis.read(ends[1]) > 0)) {
    throw InputError(place, "a range needs two quantities of one kind, above zero",
                     "Write it as 100MB..10GB, or list the values");
  }
  for (double i = 0; i < std::floor(points); ++i) {
    const std::string value = axis.spell(
        axis.read(ends[0]) * std::pow(axis.read(ends[1]) / axis.read(ends[0]), i / (std::floor(points) - 1)));
    if (axis.points.values.empty() || axis.points.values.back() != value) axis.points.values.push_back(value);
  }
}

}  // namespace

Axis parse_axis(const std::string& option) {
  const std::size_t equals = option.find('=');
  const std::string place = "--vary " + option;
  if (equals == 0 || equals == std::string::npos || equals + 1 == option.size()) {
    throw InputError(place, "this is not KEY=VALUES",
                     "Write it as spark.sql.shuffle.partitions=200,2000 or tables.orders.size=1GB..1TB");
  }
  Axis axis{{std::string(trim(option.substr(0, equals)))}};
  const std::string text = option.substr(equals + 1);
  if (text.find("..") != std::string::npos && text.find(',') == std::string::npos) {
    fill_range(place, text, axis);
  } else {
    axis.points.values = split_list(text);
    if (std::ranges::any_of(axis.points.values, &std::string::empty))
      throw InputError(place, "the list has an empty value");
    find_kind(axis.points.key, axis.points.values, axis);
  }
  for (std::size_t i = 0; axis.spell && i < axis.points.values.size(); ++i)
    axis.points.numbers.push_back(axis.read(axis.points.values[i]));
  return axis;
}

}  // namespace joinsim::advise
