#include "function/times.h"

#include <algorithm>
#include <cmath>

#include "core/interval.h"
#include "core/text.h"
#include "function/cast.h"
#include "function/civil.h"
#include "function/entries.h"
#include "function/faults.h"

// Functions of timestamps and intervals. Spark's TIME is taken for an interval since midnight.
namespace joinsim::entries {
namespace {

TimeZone zone_named(const std::string& name) {
  const auto zone = TimeZone::named(name);
  if (!zone) fail_evaluation("INVALID_TIMEZONE", quote_string(name) + " is not a time zone");
  return *zone;
}

/// Of the two instants at which the clocks show a repeated time, an hour or less keeps to its own.
Value truncated_time(const Invocation& call) {
  const TimeZone& zone = call.clock.zone;
  const std::int64_t instant = instant_of(call, 1), local = zone.to_local(instant);
  CivilDate::check_year(CivilDate::of(day_of(local)).year);
  const auto start = truncate_timestamp(call.text(0), local);
  if (!start) return {};
  const std::int64_t at_same_offset = instant - (local - *start);
  return local - *start < kMicrosPerDay && zone.to_local(at_same_offset) == *start ? at_same_offset
                                                                                   : zone.to_instant(*start);
}

template <std::int64_t kUnit>
Value units_since_epoch(const Invocation& call) {
  return floor_divide(instant_of(call, 0), kUnit);
}

template <std::int64_t kUnit>
Value epoch_plus_units(const Invocation& call) {
  return checked_integer(Int128{call.whole(0)} * kUnit, kLong, true, "ArithmeticException");
}

Value epoch_plus_seconds(const Invocation& call) {
  if (call.types[0].is_integer()) return epoch_plus_units<kMicrosPerSecond>(call);
  if (const auto* seconds = std::get_if<double>(&call[0]))
    return std::isfinite(*seconds) ? cast_value(*seconds * kMicrosPerSecond, kDouble, kLong, false) : Value();
  const Int128 digits = std::get<Int128>(call[0]);
  const auto micros = rescale(digits, call.types[0].scale, {Kind::Decimal, DataType::kMaxPrecision, 6});
  if (!micros || digits % power_of_ten(call.types[0].scale - 6) != 0)
    fail_evaluation("ArithmeticException", "the seconds are not a whole number of microseconds");
  return checked_integer(*micros, kLong, true, "ArithmeticException");
}

struct CountedUnit {
  std::string_view name;
  std::int64_t micros, months = 0;
};

const CountedUnit& counted_unit(const std::string& name) {
  static constexpr auto kUnits = std::to_array<CountedUnit>({{"microsecond", 1},
                                                             {"millisecond", 1000},
                                                             {"second", kMicrosPerSecond},
                                                             {"minute", kMicrosPerMinute},
                                                             {"hour", kMicrosPerHour},
                                                             {"day", kMicrosPerDay},
                                                             {"dayofyear", kMicrosPerDay},
                                                             {"week", 7 * kMicrosPerDay},
                                                             {"month", 0, 1},
                                                             {"quarter", 0, 3},
                                                             {"year", 0, 12}});
  const auto unit = std::ranges::find_if(kUnits, [&](const CountedUnit& known) { return same_name(known.name, name); });
  if (unit == kUnits.end()) fail_evaluation("INVALID_PARAMETER_VALUE", quote_string(name) + " is not a unit of time");
  return *unit;
}

Value units_later(const Invocation& call) {
  const CountedUnit& unit = counted_unit(call.text(0));
  // Hours and less move the instant, even if they add up to days.
  if (unit.months == 0 && unit.micros < kMicrosPerDay)
    return checked_integer(call.whole(2) + Int128{call.whole(1)} * unit.micros, kLong, true, "DATETIME_OVERFLOW");
  const std::array types{call.types[2], unit.months > 0 ? kYearToMonth : kDayToSecond};
  const Int128 amount = Int128{call.whole(1)} * (unit.micros + unit.months);
  const std::array values{call[2], checked_integer(amount, types[1], true, "DATETIME_OVERFLOW")};
  return function_of(Op::Add).evaluate({values, types, call.result, call.clock});
}

/// Whole units on the wall clock.
Value units_apart(const Invocation& call) {
  const CountedUnit& unit = counted_unit(call.text(0));
  const std::int64_t start = wall_clock_of(call, 1), end = wall_clock_of(call, 2);
  if (unit.months == 0) return checked_integer((Int128{end} - start) / unit.micros, kLong, true);
  std::int64_t last_day = day_of(end);
  if (last_day > day_of(start) && time_of_day(end) < time_of_day(start)) --last_day;
  if (last_day < day_of(start) && time_of_day(end) > time_of_day(start)) ++last_day;
  const CivilDate from = CivilDate::of(day_of(start)), to = CivilDate::of(last_day);
  return (to.months_since(from) * 32 + to.day - from.day) / 32 / unit.months;
}

Value converted_between_zones(const Invocation& call) {
  const std::size_t last = call.size() - 1;
  const TimeZone source = last == 2 ? zone_named(call.text(0)) : call.clock.zone;
  return zone_named(call.text(last - 1)).to_local(source.to_instant(wall_clock_of(call, last)));
}

Value timestamp_of_fields(const Invocation& call) {
  if (call.types[0] == kDate) throw Unmatched("a timestamp made of a date and a TIME");
  const auto days = CivilDate{call.whole(0), call.whole(1), call.whole(2)}.days();
  const Int128 micros = std::get<Int128>(call[5]);
  // A leap second is the next minute's first.
  if (!days || call.whole(3) < 0 || call.whole(3) > 23 || call.whole(4) < 0 || call.whole(4) > 59 || micros < 0 ||
      micros > kMicrosPerMinute) {
    const bool is_in_leap_second = micros > kMicrosPerMinute && micros < kMicrosPerMinute + kMicrosPerSecond;
    return fault(call.ansi, is_in_leap_second ? "INVALID_FRACTION_OF_SECOND" : "DATETIME_FIELD_OUT_OF_BOUNDS",
                 "there is no such time");
  }
  const std::int64_t local = *days * kMicrosPerDay + call.whole(3) * kMicrosPerHour + call.whole(4) * kMicrosPerMinute +
                             static_cast<std::int64_t>(micros);
  return (call.size() > 6 ? zone_named(call.text(6)) : call.result.zone()).to_instant(local);
}

Value interval_of_times(const Invocation& call) {
  const Int128 minutes = (Int128{whole_or(call, 0, 0)} * 24 + whole_or(call, 1, 0)) * 60 + whole_or(call, 2, 0);
  return checked_integer(minutes * kMicrosPerMinute + (call.size() > 3 ? std::get<Int128>(call[3]) : 0), call.result,
                         true, "INTERVAL_ARITHMETIC_OVERFLOW");
}

Value interval_of_months(const Invocation& call) {
  return checked_integer(whole_or(call, 0, 0) * 12 + whole_or(call, 1, 0), call.result, true,
                         "INTERVAL_ARITHMETIC_OVERFLOW");
}

/// A zone that does not exist still fails.
Value timestamp_of_fields_or_null(const Invocation& call) { return timestamp_of_fields(with_ansi(call, false)); }

constexpr std::string_view kMakeTimestamp =
    "int, int, int, int, int, decimal(16,6), string? -> timestamp | date, interval hour to second?, string? -> "
    "timestamp";
constexpr std::string_view kMakeZoneless =
    "int, int, int, int, int, decimal(16,6) -> timestamp_ntz | date, interval hour to second -> timestamp_ntz";

constexpr Function zoned_function(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).costs(Effort::Calendar);
}

/// Spark drops a row that has no time, and copies one that lies in several windows. No scalar function can.
Value window_round(const Invocation& call) {
  const auto micros = [&](std::size_t i) {
    const auto* text = std::get_if<std::string>(&call[i]);
    const auto span = text != nullptr ? parse_interval_units(*text) : std::nullopt;
    if (span && span->type.kind == Kind::Interval) return span->amount;
    return call.types[i].kind == Kind::Interval && !is_null(call[i]) ? call.whole(i) : throw Unmatched("this window()");
  };
  const std::int64_t length = micros(1), shift = call.size() > 3 ? micros(3) : 0;
  if (is_null(call[0]) || length <= 0 || (call.size() > 2 && micros(2) != length))
    throw Unmatched("a window() that slides, or one of a NULL time,");
  const Int128 past = ((Int128{call.whole(0)} - shift) % length + length) % length, start = call.whole(0) - past;
  return Nested({checked_integer(start, kLong, true), checked_integer(start + length, kLong, true)});
}

constexpr std::array kTimeEntries{
    scalar("current_timestamp now", "-> timestamp", [](const Invocation& call) -> Value { return call.clock.now; })
        .reads_clock(),
    scalar("localtimestamp", "-> timestamp_ntz",
           [](const Invocation& call) -> Value { return call.clock.zone.to_local(call.clock.now); })
        .reads_clock(),
    scalar("current_timezone", "-> string", [](const Invocation& call) -> Value { return call.clock.zone.name(); }),
    zoned_function("date_trunc", "string, timestamp -> timestamp", truncated_time).hides_null_rule(),
    scalar("unix_seconds", "timestamp -> bigint", units_since_epoch<kMicrosPerSecond>),
    scalar("unix_millis", "timestamp -> bigint", units_since_epoch<1000>),
    scalar("unix_micros", "timestamp -> bigint", units_since_epoch<1>).one_to_one(),
    scalar("timestamp_seconds", "bigint -> timestamp | number -> timestamp", epoch_plus_seconds).one_to_one(),
    scalar("timestamp_millis", "bigint -> timestamp", epoch_plus_units<1000>).one_to_one(),
    scalar("timestamp_micros", "bigint -> timestamp", epoch_plus_units<1>).one_to_one(),
    zoned_function("timestampadd", "string, bigint, timestamp -> #3", units_later),
    zoned_function("timestampdiff", "string, timestamp, timestamp -> bigint", units_apart),
    zoned_function(
        "from_utc_timestamp", "timestamp, string -> timestamp",
        [](const Invocation& call) -> Value { return zone_named(call.text(1)).to_local(instant_of(call, 0)); }),
    zoned_function(
        "to_utc_timestamp", "timestamp, string -> timestamp",
        [](const Invocation& call) -> Value { return zone_named(call.text(1)).to_instant(instant_of(call, 0)); }),
    zoned_function("convert_timezone",
                   "string, string, timestamp_ntz -> timestamp_ntz | string, timestamp_ntz -> timestamp_ntz",
                   converted_between_zones),
    zoned_function("make_timestamp make_timestamp_ltz", kMakeTimestamp, timestamp_of_fields),
    zoned_function("make_timestamp_ntz", kMakeZoneless, timestamp_of_fields),
    zoned_function("try_make_timestamp try_make_timestamp_ltz", kMakeTimestamp, timestamp_of_fields_or_null),
    zoned_function("try_make_timestamp_ntz", kMakeZoneless, timestamp_of_fields_or_null),
    scalar("make_dt_interval", "int?, int?, int?, decimal(18,6)? -> interval day to second", interval_of_times),
    scalar("make_ym_interval", "int?, int? -> interval year to month", interval_of_months),
    scalar("make_interval try_make_interval",
           "int?, int?, int?, int?, int?, int?, decimal(18,6)? -> interval day to second"),
    scalar("window", "timestamp, any, any?, any? -> struct<start:#1,end:#1>", window_round).sees_nulls(),
    scalar("session_window", "timestamp, any -> struct<start:timestamp,end:timestamp>"),
    scalar("window_time", "struct -> timestamp"),
    scalar("current_time", "int? -> interval hour to second").reads_clock(),
    scalar("time", "any -> interval hour to second"),
    scalar("make_time", "int, int, decimal(16,6) -> interval hour to second"),
    scalar("time_trunc", "string, interval hour to second -> #2"),
    scalar("time_diff", "string, interval hour to second, interval hour to second -> bigint"),
};

}  // namespace

std::int64_t wall_clock_of(const Invocation& call, std::size_t i) {
  if (call.types[i] != kDate) return call.types[i].zone().to_local(call.whole(i));
  return std::get<std::int64_t>(cast_value(call[i], kDate, {.kind = Kind::Timestamp, .is_zoneless = true}, true));
}

std::int64_t instant_of(const Invocation& call, std::size_t i) {
  return call.types[i].is_zoneless ? call.clock.zone.to_instant(call.whole(i)) : call.whole(i);
}

std::span<const Function> times() { return kTimeEntries; }

}  // namespace joinsim::entries
