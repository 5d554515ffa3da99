#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "function/unmatched.h"

// Dates as years, months and days.
namespace joinsim {

inline constexpr std::array<std::string_view, 12> kMonthNames{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                               "Friday", "Saturday", "Sunday"};

/// 0 for a Monday.
constexpr std::int64_t weekday_of(std::int64_t days) { return days + 3 - floor_divide(days + 3, 7) * 7; }

constexpr std::int64_t time_of_day(std::int64_t local) {
  return (local % kMicrosPerDay + kMicrosPerDay) % kMicrosPerDay;
}

struct CivilDate {
  static constexpr std::int64_t kLastYear = 32'000;  // The standard library's years end soon after.

  std::int64_t year = 1970, month = 1, day = 1;

  static void check_year(std::int64_t year) {
    if (year < -kLastYear || year > kLastYear) throw Unmatched("a date more than 32,000 years away");
  }

  static CivilDate of(std::int64_t days) {
    check_year(1970 + days / 365);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
    return {static_cast<int>(date.year()), static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
  }

  /// Nothing if there is no such date.
  [[nodiscard]] std::optional<std::int64_t> days() const {
    if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
    check_year(year);
    const auto date = std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
    return date.ok() ? std::optional(std::chrono::sys_days(date).time_since_epoch().count()) : std::nullopt;
  }

  [[nodiscard]] std::int64_t quarter() const { return (month + 2) / 3; }
  [[nodiscard]] std::int64_t day_of_year() const { return *days() - *CivilDate{year}.days() + 1; }
  [[nodiscard]] std::int64_t months_since(const CivilDate& other) const {
    return (year - other.year) * 12 + month - other.month;
  }
};

}  // namespace joinsim
