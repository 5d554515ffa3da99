#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "data/column.h"
#include "data/digits.h"

namespace joinsim::report {

/// Writes the usual values of a column straight from its storage, with the text that format_value gives them.
class QuickCells {
 public:
  /// The most bytes that write() touches.
  static constexpr std::size_t kRoom = 48;

  explicit QuickCells(const data::Column& column);

  /// Returns the text's end, or null for a value that it leaves to format_value. Not for NULL.
  [[gnu::always_inline]] char* write(std::size_t row, char* out) const {
    switch (style_) {
      case Style::Int: return write_integer(at<std::int32_t>(row), out);
      case Style::Long: return write_integer(at<std::int64_t>(row), out);
      case Style::Double: return write_double(at<double>(row), out);
      case Style::Decimal: return write_decimal(at<std::int64_t>(row), out);
      case Style::WideDecimal: return write_decimal(at<Int128>(row), out);
      case Style::Date: return write_date(at<std::int32_t>(row), out);
      case Style::Timestamp: return write_time(at<std::int64_t>(row), out);
      case Style::Boolean: return at<data::Flag>(row) != 0 ? std::copy_n("true", 4, out) : std::copy_n("false", 5, out);
      case Style::Other: break;
    }
    return nullptr;
  }

 private:
  enum class Style { Int, Long, Double, Decimal, WideDecimal, Date, Timestamp, Boolean, Other };

  template <typename Stored>
  [[nodiscard]] Stored at(std::size_t row) const {
    return reinterpret_cast<const Stored*>(values_)[row];
  }

  [[gnu::always_inline]] static char* write_integer(std::int64_t number, char* out) {
    const auto bits = static_cast<std::uint64_t>(number);
    *out = '-';
    return data::write_digits(number < 0 ? -bits : bits, out + (number < 0));
  }

  /// No two numbers of up to 15 digits are the same double, so one that gives this double back is its shortest.
  [[gnu::always_inline]] static char* write_double(double number, char* out) {
    constexpr std::uint64_t kUnit = data::kPowersOfTen[8];
    const double size = std::abs(number);
    if (!(size < 1e7 && (size >= 1e-3 || size == 0))) return nullptr;
    const auto digits = static_cast<std::int64_t>(size * kUnit + 0.5);  // NOLINT(bugprone-incorrect-roundings)
    if (static_cast<double>(digits) / kUnit != size) return write_long_double(number, out);
    *out = '-';
    out = data::write_few_digits(digits / kUnit, out + std::signbit(number));
    *out = '.';
    const std::uint64_t fraction = data::digit_word(digits % kUnit);
    return data::write_digit_word(fraction, 8 - std::countl_zero(fraction | 1) / 8, out + 1);
  }

  static char* write_long_double(double number, char* out);
  char* write_decimal(Int128 digits, char* out) const;
  static char* write_date(std::int64_t days, char* out);
  char* write_time(std::int64_t instant, char* out) const;

  Style style_ = Style::Other;
  const std::byte* values_;
  const DataType* type_;
};

}  // namespace joinsim::report
