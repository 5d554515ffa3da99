#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/interval.h"
#include "core/text.h"
#include "function/civil.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/times.h"

// Functions of dates, and the fields of dates and times.
namespace joinsim::entries {
namespace {

std::int64_t year_of(std::int64_t days) { return CivilDate::of(days).year; }
std::int64_t quarter_of(std::int64_t days) { return CivilDate::of(days).quarter(); }
std::int64_t month_of(std::int64_t days) { return CivilDate::of(days).month; }
std::int64_t day_of_month(std::int64_t days) { return CivilDate::of(days).day; }
std::int64_t day_of_year(std::int64_t days) { return CivilDate::of(days).day_of_year(); }
std::int64_t day_from_sunday(std::int64_t days) { return weekday_of(days + 1) + 1; }
std::int64_t day_from_monday(std::int64_t days) { return weekday_of(days) + 1; }
std::string day_name(std::int64_t days) { return std::string(kWeekdayNames.at(weekday_of(days)).substr(0, 3)); }
std::string month_name(std::int64_t days) { return std::string(kMonthNames.at(month_of(days) - 1).substr(0, 3)); }

/// An ISO week belongs to the year of its Thursday.
std::int64_t year_of_week(std::int64_t days) { return year_of(days - weekday_of(days) + 3); }
std::int64_t week_of_year(std::int64_t days) { return (day_of_year(days - weekday_of(days) + 3) + 6) / 7; }

template <std::int64_t kUnit>
Value clock_field(const Invocation& call) {
  return time_of_day(wall_clock_of(call, 0)) / kUnit % 60;
}

struct TimeField {
  std::string_view names;
  std::int64_t (*of_date)(std::int64_t);
  std::optional<TimeUnit> unit;
  std::int64_t cycle = 0;  // how many make the next larger unit
};

constexpr auto kTimeFields = std::to_array<TimeField>({
    {" year y years yr yrs ", year_of, TimeUnit::Year},
    {" yearofweek ", year_of_week},
    {" quarter qtr ", quarter_of},
    {" month mon mons months ", month_of, TimeUnit::Month, 12},
    {" week w weeks ", week_of_year},
    {" day d days ", day_of_month, TimeUnit::Day},
    {" dayofweek dow ", day_from_sunday},
    {" dayofweek_iso dow_iso ", day_from_monday},
    {" doy ", day_of_year},
    {" hour h hours hr hrs ", nullptr, TimeUnit::Hour, 24},
    {" minute m min mins minutes ", nullptr, TimeUnit::Minute, 60},
    {" second s sec seconds secs ", nullptr, TimeUnit::Second, 60},
});

const TimeField* find_time_field(const std::string& name, const DataType& source) {
  const std::string word = " " + lower(name) + " ";
  const auto field = std::ranges::find_if(
      kTimeFields, [&](const TimeField& known) { return known.names.find(word) != std::string_view::npos; });
  if (field == kTimeFields.end() || name.find(' ') != std::string::npos) return nullptr;
  if (!source.is_interval()) return &*field;
  return field->unit && interval_type(source.first_unit, *field->unit) && interval_type(*field->unit, source.last_unit)
             ? &*field
             : nullptr;
}

void type_extract(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands[0].type.kind == Kind::Null) return;
  const TimeField* field = find_time_field(constant_text(operands, 0), typing.operands[1]);
  if (field == nullptr) throw TypeMismatch(0, "a field that " + to_string(typing.operands[1]) + " has");
  const bool is_small = typing.operands[1].is_interval() && field->cycle > 0;
  typing.result = field->unit == TimeUnit::Second ? DataType{Kind::Decimal, 8, 6}
                  : is_small                      ? DataType{Kind::Byte}
                                                  : kInt;
}

Value extracted(const Invocation& call) {
  const TimeField& field = *find_time_field(call.text(0), call.types[1]);
  const bool is_interval = call.types[1].is_interval();
  if (!is_interval && field.of_date != nullptr)
    return field.of_date(call.types[1] == kDate ? call.whole(1) : day_of(wall_clock_of(call, 1)));
  const std::int64_t amount = is_interval ? call.whole(1) : time_of_day(wall_clock_of(call, 1));
  if (field.unit == TimeUnit::Second) return Int128{amount % kMicrosPerMinute};
  const std::int64_t count = amount / size_of(*field.unit);
  return field.cycle > 0 ? count % field.cycle : count;
}

Value months_later(std::int64_t days, std::int64_t months) {
  return checked_integer(add_months(days, months), kDate, true);
}

std::int64_t last_day_of_month(std::int64_t days) { return add_months(days - day_of_month(days) + 1, 1) - 1; }

Value next_weekday(const Invocation& call) {
  const std::string& name = call.text(1);
  for (std::int64_t day = 0; day < 7; ++day) {
    const std::string_view full = kWeekdayNames.at(day);
    if (same_name(name, full) || same_name(name, full.substr(0, 2)) || same_name(name, full.substr(0, 3)))
      return checked_integer(call.whole(0) + 1 + (day + 6 - weekday_of(call.whole(0))) % 7, kDate, false);
  }
  return fault(call.ansi, "ILLEGAL_DAY_OF_WEEK", quote_string(name) + " is not a day of the week");
}

/// Only to a week, or to more.
Value truncated_date(std::int64_t days, std::string_view unit) {
  CivilDate::check_year(year_of(days));
  const auto start = truncate_timestamp(unit, days * kMicrosPerDay);
  constexpr std::int64_t kAFriday = kMicrosPerDay;
  return start && *truncate_timestamp(unit, kAFriday) < kAFriday ? day_of(*start) : Value();
}

Value date_of_fields(const Invocation& call) {
  if (const auto days = CivilDate{call.whole(0), call.whole(1), call.whole(2)}.days()) return *days;
  return fault(call.ansi, "DATETIME_FIELD_OUT_OF_BOUNDS",
               fmt::format("there is no date {}-{}-{}", call.whole(0), call.whole(1), call.whole(2)));
}

/// What is left over counts in months of 31 days.
Value months_apart(const Invocation& call) {
  const std::array days{day_of(wall_clock_of(call, 0)), day_of(wall_clock_of(call, 1))};
  const CivilDate end = CivilDate::of(days[0]), start = CivilDate::of(days[1]);
  const auto whole_months = static_cast<double>(end.months_since(start));
  if (end.day == start.day || (day_of_month(days[0] + 1) == 1 && day_of_month(days[1] + 1) == 1)) return whole_months;
  const auto seconds_in_day = [&](std::size_t i) {
    return (instant_of(call, i) - call.clock.zone.to_instant(days.at(i) * kMicrosPerDay)) / kMicrosPerSecond;
  };
  const double seconds = (end.day - start.day) * kSecondsPerDay + seconds_in_day(0) - seconds_in_day(1);
  const double months = whole_months + seconds / (31 * kSecondsPerDay);
  return whole_or(call, 2, 1) != 0 ? std::floor(months * 1e8 + 0.5) / 1e8 : months;
}

constexpr Function civil_function(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).costs(Effort::Calendar);
}

constexpr std::array kDateEntries{
    scalar("current_date curdate", "-> date",
           [](const Invocation& call) -> Value { return day_of(call.clock.zone.to_local(call.clock.now)); })
        .reads_clock(),
    scalar("date_add dateadd", "date, int -> date").becomes(Op::Add),
    scalar("date_sub", "date, int -> date").becomes(Op::Subtract),
    scalar("datediff date_diff", "date, date -> int",
           [](const Invocation& call) { return checked_integer(call.whole(0) - call.whole(1), kInt, false); }),
    scalar("unix_date", "date -> int", first_argument).one_to_one(),
    scalar("date_from_unix_date", "int -> date", first_argument).one_to_one(),
    civil_function("year", "date -> int", plain<year_of>),
    civil_function("quarter", "date -> int", plain<quarter_of>),
    civil_function("month", "date -> int", plain<month_of>),
    civil_function("day dayofmonth", "date -> int", plain<day_of_month>),
    civil_function("dayofyear", "date -> int", plain<day_of_year>),
    civil_function("dayofweek", "date -> int", plain<day_from_sunday>),
    civil_function("weekday", "date -> int", plain<weekday_of>),
    civil_function("weekofyear", "date -> int", plain<week_of_year>),
    civil_function("dayname", "date -> string", plain<day_name>),
    civil_function("monthname", "date -> string", plain<month_name>),
    civil_function("hour", "timestamp -> int", clock_field<kMicrosPerHour>),
    civil_function("minute", "timestamp -> int", clock_field<kMicrosPerMinute>),
    civil_function("second", "timestamp -> int", clock_field<kMicrosPerSecond>),
    civil_function("extract date_part datepart",
                   "string, timestamp -> double | string, date -> double | string, interval day to second -> double | "
                   "string, interval year to month -> double",
                   extracted)
        .typed_by(type_extract),
    civil_function("add_months", "date, int -> date", plain<months_later>),
    civil_function("last_day", "date -> date", plain<last_day_of_month>),
    civil_function("next_day", "date, string -> date", next_weekday),
    civil_function("trunc", "date, string -> date", plain<truncated_date>).hides_null_rule(),
    civil_function("make_date", "int, int, int -> date", date_of_fields).one_to_one(),
    civil_function("months_between", "timestamp, timestamp, boolean? -> double", months_apart),
};

}  // namespace

std::span<const Function> dates() { return kDateEntries; }

}  // namespace joinsim::entries
