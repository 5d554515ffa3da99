#include "core/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/interval.h"
#include "core/read_number.h"
#include "core/text.h"

namespace joinsim {
namespace {

template <typename Number>
std::optional<Number> whole_number(std::string_view text) {
  if (text.starts_with('+') && !text.substr(1).starts_with('-')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = read_number(text, number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<Value> parse_boolean(std::string_view text) {
  const std::string word = lower(text);
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return truth(true);
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return truth(false);
  return std::nullopt;
}

std::optional<Int128> parse_decimal(std::string_view text, const DataType& type) {
  const auto exponent_at = std::min(text.find_first_of("eE"), text.size());
  const auto exponent = exponent_at == text.size() ? 0 : whole_number<std::int16_t>(text.substr(exponent_at + 1));
  text = text.substr(0, exponent_at);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (!exponent || text.empty() || text == ".") return std::nullopt;
  Int128 digits = 0;
  int scale = -*exponent;
  bool fraction = false;
  for (const char c : text) {
    if (c == '.' && !fraction) {
      fraction = true;
    } else if (c < '0' || c > '9') {
      return std::nullopt;
    } else if (digits < power_of_ten(DataType::kMaxPrecision - 1)) {
      digits = digits * 10 + (c - '0');
      scale += fraction ? 1 : 0;
    } else if (!fraction) {
      --scale;
    }
  }
  return rescale(negative ? -digits : digits, scale, type);
}

/// Java's Double.toString: plain from 0.001 up to ten million, and otherwise with an exponent.
std::string format_floating(double number, Kind kind) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(32, ' ');
  char* const first = text.data();
  text.resize((kind == Kind::Float ? std::to_chars(first, first + 32, static_cast<float>(number), style)
                                   : std::to_chars(first, first + 32, number, style))
                  .ptr -
              first);
  std::string digits = text.substr(0, text.find('e'));
  const std::string exponent = plain ? "" : "E" + std::to_string(std::stoi(text.substr(digits.size() + 1)));
  if (digits.find('.') == std::string::npos) digits += ".0";
  return digits + exponent;
}

std::string format_decimal(Int128 digits, int scale) {
  std::string text = fmt::format("{:0{}}", digits < 0 ? -digits : digits, scale + 1);
  if (scale > 0) text.insert(text.size() - scale, ".");
  return digits < 0 ? "-" + text : text;
}

/// Dividing rounds only once if a double holds both the digits and the power of ten exactly.
double nearest_double(Int128 digits, int scale) {
  constexpr Int128 kExactDigits = Int128{1} << std::numeric_limits<double>::digits;
  constexpr int kExactPowers = 22;
  if (digits > -kExactDigits && digits < kExactDigits && scale <= kExactPowers)
    return static_cast<double>(digits) / static_cast<double>(power_of_ten(scale));
  return *whole_number<double>(format_decimal(digits, scale));
}

std::string format_nested(const std::vector<Value>& items, const DataType& type) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += type.kind == Kind::Map && i % 2 == 1 ? " -> " : ", ";
    text += format_value(items[i], item_type(type, i));
  }
  return type.kind == Kind::Array ? "[" + text + "]" : "{" + text + "}";
}

std::optional<Value> parse_time(std::string_view text, const DataType& type) {
  const auto time = parse_timestamp(text);
  if (!time) return std::nullopt;
  return (time->zone && !type.is_zoneless ? *time->zone : type.zone()).to_instant(time->local);
}

}  // namespace

Nested::Nested(std::vector<Value> items) : items_(std::make_shared<const Items>(Items{std::move(items)})) {}

bool Nested::operator==(const Nested& other) const {
  return items_ == other.items_ || std::ranges::equal(items(), other.items(), same_value);
}

bool Nested::operator<(const Nested& other) const {
  return items_ != other.items_ && std::ranges::lexicographical_compare(items(), other.items(), precedes);
}

int compare(const Value& a, const Value& b) {
  if (is_null(a) || is_null(b)) return static_cast<int>(is_null(b)) - static_cast<int>(is_null(a));
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  if (x != nullptr && y != nullptr && (std::isnan(*x) || std::isnan(*y))) {
    return static_cast<int>(std::isnan(*x)) - static_cast<int>(std::isnan(*y));
  }
  return a < b ? -1 : static_cast<int>(b < a);
}

std::optional<Value> parse_value(std::string_view text, const DataType& type) {
  if (type.is_bytes()) return std::string(text);
  text = trim(text);
  switch (type.kind) {
    case Kind::Boolean: return parse_boolean(text);
    case Kind::Decimal: return parse_decimal(text, type);
    case Kind::Double: return whole_number<double>(text);
    case Kind::Float: {
      const auto number = whole_number<float>(text);
      return number ? std::optional<Value>(static_cast<double>(*number)) : std::nullopt;
    }
    case Kind::Date: return parse_date(text);
    case Kind::Timestamp: return parse_time(text, type);
    case Kind::Interval:
    case Kind::MonthInterval: return parse_interval(text, type);
    case Kind::Byte:
    case Kind::Short:
    case Kind::Int:
    case Kind::Long: {
      const auto number = whole_number<std::int64_t>(text);
      return number && fits(*number, type) ? number : std::nullopt;
    }
    case Kind::Null:
    case Kind::String:
    case Kind::Binary:
    case Kind::Array:
    case Kind::Map:
    case Kind::Struct: break;
  }
  return std::nullopt;
}

std::string format_value(const Value& value, const DataType& type) {
  if (is_null(value)) return "null";
  switch (type.kind) {
    case Kind::String:
    case Kind::Binary: return std::get<std::string>(value);
    case Kind::Boolean: return is_true(value) ? "true" : "false";
    case Kind::Decimal: return format_decimal(std::get<Int128>(value), type.scale);
    case Kind::Float:
    case Kind::Double: return format_floating(std::get<double>(value), type.kind);
    case Kind::Date: return format_date(std::get<std::int64_t>(value));
    case Kind::Timestamp: return format_timestamp(type.zone().to_local(std::get<std::int64_t>(value)));
    case Kind::Interval:
    case Kind::MonthInterval: return format_interval(std::get<std::int64_t>(value), type);
    case Kind::Array:
    case Kind::Map:
    case Kind::Struct: return format_nested(items_of(value), type);
    case Kind::Null:
    case Kind::Byte:
    case Kind::Short:
    case Kind::Int:
    case Kind::Long: break;
  }
  return std::to_string(std::get<std::int64_t>(value));
}

bool fits(Int128 number, const DataType& type) {
  const Int128 limit = Int128{1} << (8 * default_size(type) - 1);
  return number >= -limit && number < limit;
}

Int128 power_of_ten(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, DataType::kMaxPrecision + 1> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  return kPowers.at(std::max(exponent, 0));
}

std::optional<Int128> rescale(Int128 digits, int from_scale, const DataType& to) {
  const int shift = to.scale - from_scale;
  if (digits == 0 || shift < -DataType::kMaxPrecision) return 0;
  if (shift > DataType::kMaxPrecision) return std::nullopt;
  const Int128 unit = power_of_ten(std::abs(shift));
  Int128 size = digits < 0 ? -digits : digits;
  if (shift < 0) {
    size = size / unit + (size % unit >= unit / 2 ? 1 : 0);
  } else if (__builtin_mul_overflow(size, unit, &size)) {
    return std::nullopt;
  }
  if (size >= power_of_ten(to.precision)) return std::nullopt;
  return digits < 0 ? -size : size;
}

double to_number(const Value& value, const DataType& type) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* digits = std::get_if<Int128>(&value)) return nearest_double(*digits, type.scale);
  const auto whole = static_cast<double>(std::get<std::int64_t>(value));
  return type.kind == Kind::Timestamp || type.kind == Kind::Interval ? whole / kMicrosPerSecond : whole;
}

Value from_number(double number, const DataType& type, int width) {
  const auto whole = [](double x) {
    constexpr double kLargest = 9223372036854774784.0;  // The last double below 2^63.
    return static_cast<std::int64_t>(std::nearbyint(std::clamp(std::isnan(x) ? 0 : x, -kLargest, kLargest)));
  };
  switch (type.kind) {
    case Kind::Double: return number;
    case Kind::Float: return static_cast<double>(static_cast<float>(number));
    case Kind::Decimal:
      return static_cast<Int128>(std::nearbyint(std::clamp(number * std::pow(10.0, type.scale), -1e38, 1e38)));
    case Kind::String:
    case Kind::Binary: return fmt::format("{:0{}}", whole(number), std::max(width, 1));
    case Kind::Timestamp:
    case Kind::Interval: return whole(number * kMicrosPerSecond);
    default: return whole(number);
  }
}

}  // namespace joinsim
