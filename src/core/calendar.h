#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time_zone.h"

// Dates are days since 1970-01-01. Times are microseconds since then: an instant, or a wall clock's reading.
namespace joinsim {

inline constexpr double kSecondsPerDay = 86'400;
inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr std::int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr std::int64_t kMicrosPerDay = 24 * kMicrosPerHour;

constexpr std::int64_t floor_divide(std::int64_t number, std::int64_t unit) {
  return number / unit - (number % unit < 0 ? 1 : 0);
}

/// As Java adds longs, so that a time near the end of the range is wrong and not undefined.
constexpr std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// "2024-02-29", "2024-2-29", "2024-02" or "2024"; a time after the date is ignored, as in Spark.
std::optional<std::int64_t> parse_date(std::string_view text);

/// What a timestamp's text says.
struct WrittenTime {
  std::int64_t local = 0;
  std::optional<TimeZone> zone;
};

/// A date, then optionally " 10:00:00.5" or "T10:00", then optionally a zone such as "Z" or "+02:00".
std::optional<WrittenTime> parse_timestamp(std::string_view text);

/// "+02:00", "-8" or "+0530", in seconds.
std::optional<std::int64_t> parse_utc_offset(std::string_view text);

std::string format_date(std::int64_t days);
std::string format_timestamp(std::int64_t local);

constexpr std::int64_t day_of(std::int64_t local) { return floor_divide(local, kMicrosPerDay); }

/// The same day of a later month, or that month's last day.
std::int64_t add_months(std::int64_t days, std::int64_t months);

/// Spark's date_trunc on a wall clock, or nothing for a unit that it does not know.
std::optional<std::int64_t> truncate_timestamp(std::string_view unit, std::int64_t local);

}  // namespace joinsim
