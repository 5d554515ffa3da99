#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Dates are days, and timestamps microseconds, since 1970-01-01 in UTC.
namespace joinsim {

/// "2024-02-29", "2024-2-29", "2024-02" or "2024"; a time after the date is ignored, as in Spark.
std::optional<std::int64_t> parse_date(std::string_view text);

/// A date, then optionally " 10:00:00.5" or "T10:00", then optionally "Z" or "+02:00".
std::optional<std::int64_t> parse_timestamp(std::string_view text);

std::string format_date(std::int64_t days);
std::string format_timestamp(std::int64_t micros);

std::int64_t day_of(std::int64_t micros);

/// The same day of a later month, or that month's last day.
std::int64_t add_months(std::int64_t days, std::int64_t months);

/// Spark's date_trunc, or nothing for a unit that it does not know.
std::optional<std::int64_t> truncate_timestamp(std::string_view unit, std::int64_t micros);

}  // namespace joinsim
