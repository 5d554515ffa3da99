#include "core/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/text.h"

namespace joinsim {
namespace {

namespace chrono = std::chrono;

// The calendar repeats every 400 years, which carries it past the standard library's year 32767.
constexpr std::int64_t kEraYears = 400, kEraDays = 146'097;

chrono::year_month_day civil(std::int64_t days) { return chrono::sys_days(chrono::days(days)); }
std::int64_t days_of(chrono::year_month_day date) { return chrono::sys_days(date).time_since_epoch().count(); }
std::int64_t above_multiple(std::int64_t number, std::int64_t unit) { return (number % unit + unit) % unit; }
std::int64_t floor_to(std::int64_t number, std::int64_t unit) { return number - above_multiple(number, unit); }

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

/// Takes up to `most` digits; -1 if there are fewer than `least`.
int take_digits(std::string_view& text, int least, int most) {
  int number = 0;
  int count = 0;
  for (; count < most && !text.empty() && text[0] >= '0' && text[0] <= '9'; ++count, text.remove_prefix(1)) {
    number = number * 10 + (text[0] - '0');
  }
  return count < least ? -1 : number;
}

std::optional<std::int64_t> take_date(std::string_view& text) {
  const bool is_negative = !take(text, '+') && take(text, '-');
  const int year = take_digits(text, 4, 5);
  const int signed_year = is_negative ? -year : year;
  const int month = take(text, '-') ? take_digits(text, 1, 2) : 1;
  const bool has_day = take(text, '-');
  const int day = has_day ? take_digits(text, 1, 2) : 1;
  const chrono::year_month_day date{chrono::year(signed_year % kEraYears), chrono::month(month), chrono::day(day)};
  if (year < 0 || !date.ok() || !(text.empty() || (has_day && (take(text, ' ') || take(text, 'T')))))
    return std::nullopt;
  return days_of(date) + signed_year / kEraYears * kEraDays;
}

/// "10", "10:30" or "10:30:15", in seconds.
std::optional<std::int64_t> take_clock(std::string_view& text) {
  const int hour = take_digits(text, 1, 2);
  const int minute = take(text, ':') ? take_digits(text, 1, 2) : 0;
  const int second = take(text, ':') ? take_digits(text, 1, 2) : 0;
  if (std::min({hour, minute, second}) < 0 || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return (hour * 60 + minute) * 60 + second;
}

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view text) { return take_date(text); }

std::optional<WrittenTime> parse_timestamp(std::string_view text) {
  const auto days = take_date(text);
  const auto seconds = text.empty() ? 0 : take_clock(text);
  if (!days || !seconds) return std::nullopt;
  WrittenTime time{*days * kMicrosPerDay + *seconds * kMicrosPerSecond};
  if (take(text, '.')) {
    std::int64_t place = kMicrosPerSecond;
    for (int digit = take_digits(text, 1, 1); digit >= 0; digit = take_digits(text, 1, 1))
      time.local += digit * (place /= 10);
  }
  text = trim(text);
  if (text.empty()) return time;
  time.zone = TimeZone::named(text);
  return time.zone ? std::optional(time) : std::nullopt;
}

std::optional<std::int64_t> parse_utc_offset(std::string_view text) {
  constexpr std::int64_t kLargest = 18 * 3600;
  const bool east = take(text, '+');
  if (!east && !take(text, '-')) return std::nullopt;
  std::string clock(text);
  if (clock.size() == 4 && clock.find(':') == std::string::npos) clock.insert(2, ":");
  text = clock;
  const auto seconds = take_clock(text);
  if (!seconds || !text.empty() || *seconds > kLargest) return std::nullopt;
  return east ? *seconds : -*seconds;
}

std::string format_date(std::int64_t days) {
  const auto date = civil(days % kEraDays);
  const std::int64_t year = static_cast<int>(date.year()) + days / kEraDays * kEraYears;
  return fmt::format("{}{:04}-{:02}-{:02}",
                     year < 0      ? "-"
                     : year > 9999 ? "+"
                                   : "",
                     std::abs(year), static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string format_timestamp(std::int64_t local) {
  const std::int64_t in_day = above_multiple(local, kMicrosPerDay);
  const std::int64_t second = in_day / kMicrosPerSecond;
  std::string text = fmt::format("{} {:02}:{:02}:{:02}.{:06}", format_date(day_of(local)), second / 3600,
                                 second / 60 % 60, second % 60, in_day % kMicrosPerSecond);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::int64_t add_months(std::int64_t days, std::int64_t months) {
  constexpr std::int64_t kEraMonths = 12 * kEraYears;
  const auto date = civil(days % kEraDays) + chrono::months(months % kEraMonths);
  return (days / kEraDays + months / kEraMonths) * kEraDays +
         days_of(date.ok() ? date : chrono::year_month_day(date.year() / date.month() / chrono::last));
}

std::optional<std::int64_t> truncate_timestamp(std::string_view unit, std::int64_t local) {
  const std::string name = lower(unit);
  const auto date = civil(day_of(local));
  const auto start_of = [&](unsigned month) { return days_of(date.year() / chrono::month(month) / 1) * kMicrosPerDay; };
  const auto month = static_cast<unsigned>(date.month());
  if (name == "year" || name == "yyyy" || name == "yy") return start_of(1);
  if (name == "quarter") return start_of((month - 1) / 3 * 3 + 1);
  if (name == "month" || name == "mm" || name == "mon") return start_of(month);
  if (name == "week") return (floor_to(day_of(local) + 3, 7) - 3) * kMicrosPerDay;  // 1970 began on a Thursday.
  if (name == "day" || name == "dd") return floor_to(local, kMicrosPerDay);
  if (name == "hour") return floor_to(local, kMicrosPerHour);
  if (name == "minute") return floor_to(local, kMicrosPerMinute);
  if (name == "second") return floor_to(local, kMicrosPerSecond);
  if (name == "millisecond") return floor_to(local, 1000);
  if (name == "microsecond") return local;
  return std::nullopt;
}

}  // namespace joinsim
