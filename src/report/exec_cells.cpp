#include "report/exec_cells.h"

#include <fmt/compile.h>

#include <chrono>

namespace joinsim::report {

QuickCells::QuickCells(const data::Column& column) : values_(column.values.get()), type_(&column.type) {
  switch (column.type.kind) {
    case Kind::Byte:
    case Kind::Short:
    case Kind::Int: style_ = Style::Int; break;
    case Kind::Long: style_ = Style::Long; break;
    case Kind::Double: style_ = Style::Double; break;
    case Kind::Decimal: style_ = column.type.is_wide_decimal() ? Style::WideDecimal : Style::Decimal; break;
    case Kind::Date: style_ = Style::Date; break;
    case Kind::Timestamp: style_ = Style::Timestamp; break;
    case Kind::Boolean: style_ = Style::Boolean; break;
    default: break;
  }
}

char* QuickCells::write_long_double(double number, char* out) { return fmt::format_to(out, FMT_COMPILE("{}"), number); }

char* QuickCells::write_decimal(Int128 digits, char* out) const {
  const auto scale = static_cast<std::size_t>(type_->scale);
  const Int128 size = digits < 0 ? -digits : digits;
  if (size >> 64 != 0 || scale > 8) return nullptr;
  const std::uint64_t unit = data::kPowersOfTen[scale], low = size;
  *out = '-';
  out = data::write_digits(low / unit, out + (digits < 0));
  if (scale == 0) return out;
  *out = '.';
  return data::write_digit_word(data::digit_word(low % unit) >> 8 * (8 - scale), scale, out + 1);
}

char* QuickCells::write_date(std::int64_t days, char* out) {
  constexpr std::int64_t kFirstOfYearZero = -719'528, kLastOfYear9999 = 2'932'896;
  if (days < kFirstOfYearZero || days > kLastOfYear9999) return nullptr;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  const std::uint64_t digits =
      data::digit_word(static_cast<int>(date.year()) * 10000 + static_cast<unsigned>(date.month()) * 100 +
                       static_cast<unsigned>(date.day()));
  *data::write_digit_word(digits, 4, out) = '-';
  *data::write_digit_word(digits >> 32, 2, out + 5) = '-';
  return data::write_digit_word(digits >> 48, 2, out + 8);
}

char* QuickCells::write_time(std::int64_t instant, char* out) const {
  const std::int64_t local = type_->zone().to_local(instant), day = day_of(local);
  out = write_date(day, out);
  if (out == nullptr) return nullptr;
  const std::int64_t in_day = local - day * kMicrosPerDay, second = in_day / kMicrosPerSecond;
  const std::uint64_t clock = data::digit_word(second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60);
  for (int part = 1; part <= 3; ++part) {
    *out = part == 1 ? ' ' : ':';
    out = data::write_digit_word(clock >> 16 * part, 2, out + 1);
  }
  const std::uint64_t fraction = data::digit_word(in_day % kMicrosPerSecond * 100);
  if (fraction == 0) return out;
  *out = '.';
  return data::write_digit_word(fraction, 8 - std::countl_zero(fraction) / 8, out + 1);
}

}  // namespace joinsim::report
