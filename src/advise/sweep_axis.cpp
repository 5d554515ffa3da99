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

using scenario::Unit;

std::optional<Unit> unit_of(const Setting& setting) {
  switch (setting.kind) {
    case SettingKind::Integer:
    case SettingKind::Long: return Unit::Count;
    case SettingKind::Real: return Unit::Number;
    case SettingKind::Size: return Unit::Size;
    case SettingKind::Time: return Unit::Time;
    case SettingKind::Flag:
    case SettingKind::Text: break;
  }
  return std::nullopt;
}

bool is_plain_number(const std::string& value) { return parse_value(value, kDouble).has_value(); }

/// A key that declares no unit, such as a column's `min` or a plug-in's setting, may still be given plain numbers.
std::optional<Unit> unit_of(const std::string& key, const std::vector<std::string>& values,
                            const scenario::Document& document) {
  if (const Setting* setting = find_setting(key)) return unit_of(*setting);
  if (const auto unit = document.with(key, values.back()).unit_of(key)) return unit;
  if (!std::ranges::all_of(values, is_plain_number)) return std::nullopt;
  const auto is_whole = [](const std::string& value) { return std::fmod(parse_count(value).value_or(0), 1) == 0; };
  return std::ranges::all_of(values, is_whole) ? Unit::Count : Unit::Number;
}

struct Notation {
  Reader read;
  std::function<std::string(double)> spell;
};

/// It follows `sample` where a unit can be written in two ways.
Notation notation_of(Unit unit, const std::string& sample) {
  Notation plain{parse_count, [](double number) { return fmt::format("{:.3g}", number); }};
  switch (unit) {
    case Unit::Count: return {parse_count, [](double count) { return fmt::format("{:.0f}", to_digits(count, 4)); }};
    case Unit::Number: return plain;
    case Unit::Size: return {reader_of(parse_size), spell_size};
    case Unit::Time:
      return {reader_of(parse_duration), [](double seconds) {
                return seconds >= 10 ? fmt::format("{:.0f}s", seconds) : fmt::format("{:.0f}us", seconds * 1e6);
              }};
    case Unit::Rate:
      return {reader_of(parse_rate), [in_bits = lower(sample).find("bit") != std::string::npos](double rate) {
                return in_bits ? fmt::format("{}Mbit", to_digits(rate * 8e-6, 3)) : spell_size(rate) + "/s";
              }};
    case Unit::Share:
      if (!sample.ends_with('%')) return plain;
      return {[](const std::string& text) {
                return text.ends_with('%') ? parse_count(text.substr(0, text.size() - 1)) : std::nullopt;
              },
              [](double percent) { return fmt::format("{:.3g}%", percent); }};
  }
  return plain;
}

/// Makes the axis numeric, if its key is a quantity and every value is one.
void find_notation(const std::vector<std::string>& values, const scenario::Document& document, Axis& axis) {
  const auto unit = unit_of(axis.points.key, values, document);
  if (!unit) return;
  Notation notation = notation_of(*unit, values.front());
  // A bare number is in the setting's own unit, which may be MiB or milliseconds.
  const Setting* setting = find_setting(axis.points.key);
  const auto read = [read = notation.read, suffix = std::string(setting != nullptr ? setting->unit : "")](
                        const std::string& value) { return read(is_plain_number(value) ? value + suffix : value); };
  if (!std::ranges::all_of(values, [&](const std::string& value) { return value == "-1" || read(value); })) return;
  axis.points.is_size = *unit == Unit::Size;
  axis.spell = std::move(notation.spell);
  axis.read = [read](const std::string& value) { return read(value).value_or(-1); };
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

void fill_range(const std::string& place, const std::string& text, const scenario::Document& document, Axis& axis) {
  constexpr double kDefaultPoints = 9;
  const std::size_t dots = text.find(".."), colon = std::min(text.find(':', dots), text.size());
  const std::vector<std::string> ends{text.substr(0, dots), text.substr(dots + 2, colon - dots - 2)};
  const double points = colon == text.size() ? kDefaultPoints : parse_count(text.substr(colon + 1)).value_or(0);
  if (points < 2 || points > kMaxSweepPoints)
    throw InputError(place, fmt::format("a range has from 2 to {} points", kMaxSweepPoints));
  find_notation(ends, document, axis);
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

Axis parse_axis(const std::string& option, const scenario::Document& document) {
  const std::size_t equals = option.find('=');
  const std::string place = "--vary " + option;
  if (equals == 0 || equals == std::string::npos || equals + 1 == option.size()) {
    throw InputError(place, "this is not KEY=VALUES",
                     "Write it as spark.sql.shuffle.partitions=200,2000 or tables.orders.size=1GB..1TB");
  }
  Axis axis{{std::string(trim(option.substr(0, equals)))}};
  const std::string text = option.substr(equals + 1);
  if (text.find("..") != std::string::npos && text.find(',') == std::string::npos) {
    fill_range(place, text, document, axis);
  } else {
    axis.points.values = split_list(text);
    if (std::ranges::any_of(axis.points.values, &std::string::empty))
      throw InputError(place, "the list has an empty value");
    find_notation(axis.points.values, document, axis);
  }
  for (std::size_t i = 0; axis.spell && i < axis.points.values.size(); ++i)
    axis.points.numbers.push_back(axis.read(axis.points.values[i]));
  return axis;
}

}  // namespace joinsim::advise
