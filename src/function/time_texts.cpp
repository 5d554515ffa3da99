#include <fmt/format.h>

#include "core/text.h"
#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/time_pattern.h"
#include "function/times.h"

// Functions that read and write dates and times as text.
namespace joinsim::entries {
namespace {

constexpr std::string_view kUsualPattern = "yyyy-MM-dd HH:mm:ss";

/// The first argument as a timestamp of type `to`. Only text needs the pattern.
Value read_with_pattern(const Invocation& call, const DataType& to) {
  if (call.types[0].kind == Kind::Timestamp) return call[0];
  if (call.types[0] == kDate) return cast_value(call[0], call.types[0], to, call.ansi);
  const std::string_view pattern = text_or(call, 1, kUsualPattern);
  if (const auto time = read_time(call.text(0), pattern))
    return (time->zone && !to.is_zoneless ? *time->zone : to.zone()).to_instant(time->local);
  if (!call.ansi) return {};
  return fault(true, "CANNOT_PARSE_TIMESTAMP",
               fmt::format("{} does not fit the pattern {}", quote_string(call.text(0)), quote_string(pattern)));
}

Value converted_time(const Invocation& call) {
  if (call.size() == 1) return cast_value(call[0], call.types[0], call.result, call.ansi);
  const DataType timestamp = call.result == kDate ? in_zone(kTimestamp, call.clock.zone) : call.result;
  return cast_value(read_with_pattern(call, timestamp), timestamp, call.result, call.ansi);
}

/// The lenient rules give the same NULLs as `or_null` would, without an exception for each.
Value converted_time_or_null(const Invocation& call) { return converted_time(with_ansi(call, false)); }

Value epoch_seconds(const Invocation& call) {
  if (call.size() == 0) return call.clock.now / kMicrosPerSecond;
  const Value time = read_with_pattern(call, in_zone(kTimestamp, call.clock.zone));
  return is_null(time) ? time : std::get<std::int64_t>(time) / kMicrosPerSecond;
}

Value written_seconds(const Invocation& call) {
  const Value instant = checked_integer(Int128{call.whole(0)} * kMicrosPerSecond, kLong, false);
  return write_time(std::get<std::int64_t>(instant), call.clock.zone, text_or(call, 1, kUsualPattern));
}

constexpr Function reads_time(std::string_view names, std::string_view signature, Evaluate evaluate = nullptr) {
  return scalar(names, signature, evaluate).costs(Effort::Parse);
}

// A timestamp comes first, since the text that an undescribed column is given would never read as a time.
constexpr std::string_view kToDate = "timestamp, string? -> date | date, string? -> date | string, string? -> date";
constexpr std::string_view kToTimestamp =
    "timestamp, string? -> timestamp | date, string? -> timestamp | string, string? -> timestamp | number -> timestamp";
constexpr std::string_view kToSeconds =
    "timestamp, string? -> bigint | date, string? -> bigint | string, string? -> bigint | -> bigint";

constexpr std::array kTimeTextEntries{
    reads_time(
        "date_format", "timestamp, string -> string",
        [](const Invocation& call) -> Value { return write_time(instant_of(call, 0), call.clock.zone, call.text(1)); }),
    reads_time("from_unixtime", "bigint, string? -> string", written_seconds),
    reads_time("to_date", kToDate, converted_time),
    reads_time("try_to_date", kToDate, converted_time_or_null),
    reads_time("to_timestamp to_timestamp_ltz", kToTimestamp, converted_time),
    reads_time("try_to_timestamp", kToTimestamp, converted_time_or_null),
    reads_time(
        "to_timestamp_ntz",
        "timestamp, string? -> timestamp_ntz | date, string? -> timestamp_ntz | string, string? -> timestamp_ntz",
        converted_time),
    reads_time("unix_timestamp to_unix_timestamp", kToSeconds, epoch_seconds).hides_null_rule().reads_clock(),
    reads_time("to_time try_to_time", "string, string? -> interval hour to second"),
};

}  // namespace

std::span<const Function> time_texts() { return kTimeTextEntries; }

}  // namespace joinsim::entries
