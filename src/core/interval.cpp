#include "core/interval.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "core/calendar.h"
#include "core/text.h"
#include "core/value.h"

namespace joinsim {
namespace {

struct UnitName {
  std::string_view name;
  TimeUnit field;  // of the type that it gives
  Kind kind;
  std::int64_t size;
  char separator = 0;  // before it, when it follows a larger field
};

/// The fields of types come first, from the largest down.
constexpr auto kUnitNames =
    std::to_array<UnitName>({{"year", TimeUnit::Year, Kind::MonthInterval, 12},
                             {"month", TimeUnit::Month, Kind::MonthInterval, 1, '-'},
                             {"day", TimeUnit::Day, Kind::Interval, kMicrosPerDay},
                             {"hour", TimeUnit::Hour, Kind::Interval, kMicrosPerHour, ' '},
                             {"minute", TimeUnit::Minute, Kind::Interval, kMicrosPerMinute, ':'},
                             {"second", TimeUnit::Second, Kind::Interval, kMicrosPerSecond, ':'},
                             {"week", TimeUnit::Day, Kind::Interval, 7 * kMicrosPerDay},
                             {"millisecond", TimeUnit::Second, Kind::Interval, 1000},
                             {"microsecond", TimeUnit::Second, Kind::Interval, 1}});

const UnitName& name_of(TimeUnit unit) { return *std::ranges::find(kUnitNames, unit, &UnitName::field); }

std::span<const UnitName> fields_of(const DataType& type) {
  return {&name_of(type.first_unit), &name_of(type.last_unit) + 1};
}

const UnitName* find_unit(std::string_view word) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  const auto found = std::ranges::find(kUnitNames, lower(word), &UnitName::name);
  return found == kUnitNames.end() ? nullptr : &*found;
}

/// So many of a unit, in months or microseconds.
std::optional<Int128> amount_of(std::string_view number, const UnitName& unit) {
  constexpr int kPlaces = 6;
  const auto millionths = parse_value(number, {Kind::Decimal, 19 + kPlaces, kPlaces});
  return millionths ? std::optional(std::get<Int128>(*millionths) * unit.size / power_of_ten(kPlaces)) : std::nullopt;
}

}  // namespace

std::optional<TimeUnit> parse_time_unit(std::string_view word) {
  const UnitName* unit = find_unit(word);
  return unit != nullptr && unit == &name_of(unit->field) ? std::optional(unit->field) : std::nullopt;
}

std::int64_t size_of(TimeUnit unit) { return name_of(unit).size; }

std::optional<DataType> interval_type(TimeUnit first, TimeUnit last) {
  if (name_of(first).kind != name_of(last).kind || size_of(first) < size_of(last)) return std::nullopt;
  return DataType{.kind = name_of(first).kind, .first_unit = first, .last_unit = last};
}

DataType wider_interval(const DataType& a, const DataType& b) {
  return {.kind = a.kind,
          .first_unit = std::ranges::max(a.first_unit, b.first_unit, {}, size_of),
          .last_unit = std::ranges::min(a.last_unit, b.last_unit, {}, size_of)};
}

std::string interval_units(const DataType& type) {
  const std::string first(name_of(type.first_unit).name);
  return type.first_unit == type.last_unit ? first : fmt::format("{} to {}", first, name_of(type.last_unit).name);
}

std::optional<Interval> parse_interval_units(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::optional<DataType> type;
  Int128 total = 0;
  for (std::string number, word; words >> number;) {
    if (!type && same_name(number, "interval")) continue;
    const UnitName* unit = words >> word ? find_unit(word) : nullptr;
    const auto amount = unit != nullptr ? amount_of(number, *unit) : std::nullopt;
    if (!amount || (type && type->kind != unit->kind)) return std::nullopt;
    const DataType own = *interval_type(unit->field, unit->field);
    type = wider_interval(type.value_or(own), own);
    if (!fits(total += *amount, *type)) return std::nullopt;
  }
  return type ? std::optional(Interval{static_cast<std::int64_t>(total), *type}) : std::nullopt;
}

std::optional<std::int64_t> parse_interval(std::string_view text, const DataType& type) {
  if (const auto open = text.find('\''); open != std::string_view::npos)
    text = text.substr(open + 1, text.rfind('\'') - open - 1);
  text = trim(text);
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::span<const UnitName> fields = fields_of(type);
  Int128 total = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t end = i + 1 < fields.size() ? text.find(fields[i + 1].separator) : text.size();
    const auto amount = end != std::string_view::npos ? amount_of(text.substr(0, end), fields[i]) : std::nullopt;
    if (!amount || *amount < 0 || (i > 0 && *amount >= fields[i - 1].size)) return std::nullopt;
    total += *amount;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  if (is_negative) total = -total;
  return fits(total, type) ? std::optional(static_cast<std::int64_t>(total)) : std::nullopt;
}

std::string format_interval(std::int64_t amount, const DataType& type) {
  Int128 rest = amount < 0 ? -Int128{amount} : amount;
  std::string text = amount < 0 ? "-" : "";
  for (const UnitName& unit : fields_of(type)) {
    if (unit.field != type.first_unit) text += unit.separator;
    const bool is_clock = unit.kind == Kind::Interval && unit.field != TimeUnit::Day;
    text += fmt::format("{:0{}}", rest / unit.size, is_clock ? 2 : 1);
    rest %= unit.size;
  }
  if (type.last_unit == TimeUnit::Second && rest != 0) {
    text += fmt::format(".{:06}", rest);
    text.erase(text.find_last_not_of('0') + 1);
  }
  return fmt::format("INTERVAL '{}' {}", text, upper(interval_units(type)));
}

}  // namespace joinsim
