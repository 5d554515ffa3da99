#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/text.h"
#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/number_formats.h"
#include "function/roundings.h"
#include "function/time_pattern.h"
#include "function/times.h"
#include "function/utf8.h"

// Functions that lay values out as text.
namespace joinsim::entries {
namespace {

/// A number that has no more than `places` places, without its sign.
std::string unsigned_text(const ScaledDigits& number, std::int64_t places) {
  check_value_size(places);
  std::string text = fmt::format("{}", number.digits < 0 ? -number.digits : number.digits);
  if (number.digits != 0) text.append(places - number.scale, '0');
  text.insert(0, std::max<std::int64_t>(places + 1 - std::ssize(text), 0), '0');
  return places > 0 ? text.insert(text.size() - places, ".") : text;
}

std::string with_thousands(std::string_view number) {
  const std::size_t point = std::min(number.find('.'), number.size());
  std::string text;
  for (std::size_t i = 0; i < point; ++i)
    text += i > 0 && (point - i) % 3 == 0 ? std::string{',', number[i]} : std::string{number[i]};
  return text.append(number.substr(point));
}

ScaledDigits exact_digits(const Value& value, const DataType& type) {
  return {type.kind == Kind::Decimal ? std::get<Int128>(value) : std::get<std::int64_t>(value), type.scale};
}

/// The argument's digits, rounded to so many places.
std::string rounded_text(const Invocation& call, std::int64_t places) {
  constexpr std::int64_t kMostPlaces = 300;
  const double number = to_number(call[0], call.types[0]);
  if (places > kMostPlaces || !std::isfinite(number))
    throw Unmatched(fmt::format("format_number({}, {})", number, places));
  const ScaledDigits digits =
      call.types[0].is_floating() ? ScaledDigits::printed(number) : exact_digits(call[0], call.types[0]);
  // A double that prints as a tie goes by its exact value.
  return call.types[0].is_floating() && digits.scale > places
             ? fmt::format("{:.{}f}", std::abs(number), places)
             : unsigned_text(digits.rounded(places, Rounding::HalfEven), places);
}

/// The plain patterns of Java's DecimalFormat, such as '#,##0.0#', in which a 0 is a digit that is always written.
std::string in_decimal_pattern(const Invocation& call) {
  const std::string& pattern = call.text(1);
  const std::size_t point = std::min(pattern.find('.'), pattern.size()), comma = pattern.rfind(',');
  const std::string whole = pattern.substr(0, point), fraction = pattern.substr(std::min(point + 1, pattern.size()));
  if (whole.empty() || pattern.ends_with('.') || whole.find_first_not_of("#0,") != std::string::npos ||
      fraction.find_first_not_of("#0") != std::string::npos || whole.find('#', whole.find('0')) != std::string::npos ||
      fraction.find("#0") != std::string::npos || (comma != std::string::npos && comma + 4 != point))
    throw Unmatched("the number pattern " + quote_string(pattern));
  std::string text = rounded_text(call, std::ssize(fraction));
  for (auto spare = std::ranges::count(fraction, '#'); spare > 0 && text.ends_with('0'); --spare) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  if (text.starts_with("0.") && pattern.find('0') != std::string::npos) text.erase(0, 1);
  const auto digits = static_cast<std::int64_t>(std::min(text.find('.'), text.size()));
  text.insert(0, std::max<std::int64_t>(std::ranges::count(whole, '0') - digits, 0), '0');
  return comma != std::string::npos ? with_thousands(text) : text;
}

Value grouped_number(const Invocation& call) {
  const bool has_pattern = call.types[1].is_string();
  if (!has_pattern && call.whole(1) < 0) return {};
  return (std::signbit(to_number(call[0], call.types[0])) ? "-" : "") +
         (has_pattern ? in_decimal_pattern(call) : with_thousands(rounded_text(call, call.whole(1))));
}

std::string with_exponent(double number, std::int64_t places, char letter) {
  const auto exponent_of = [](const ScaledDigits& own) {
    return own.digits == 0 ? 0 : std::ssize(fmt::format("{}", own.digits)) - 1 - own.scale;
  };
  ScaledDigits digits = ScaledDigits::printed(std::abs(number));
  digits = digits.rounded(places - exponent_of(digits), Rounding::HalfUp);
  const std::int64_t exponent = exponent_of(digits);
  digits.scale += exponent;
  return fmt::format("{}{}{:+03}", unsigned_text(digits.rounded(places, Rounding::HalfUp), places), letter, exponent);
}

/// One of the fields of Java's Formatter: %[position$][flags][width][.precision]letter.
class FormatField {
 public:
  /// Takes it off the front of `format`.
  explicit FormatField(std::string_view& format) {
    const std::string_view start = std::exchange(format, format.substr(1));
    const auto take_run = [&](std::string_view allowed) {
      const std::size_t size = std::min(format.find_first_not_of(allowed), format.size());
      return std::exchange(format, format.substr(size)).substr(0, size);
    };
    const auto take_number = [&]() -> std::int64_t {
      const std::string digits(take_run("0123456789"));
      return digits.empty() ? -1 : digits.size() > 9 ? INT32_MAX : std::stoi(digits);
    };
    if (format.substr(std::min(format.find_first_not_of("0123456789"), format.size())).starts_with('$')) {
      position_ = take_number();
      format.remove_prefix(1);
    }
    flags_ = take_run("-+0, ");
    width_ = take_number();
    const bool has_point = format.starts_with('.');
    format.remove_prefix(has_point ? 1 : 0);
    precision_ = take_number();
    text_ = start.substr(0, start.size() - format.size() + 1);
    if (format.empty() || position_ == 0 || (has_point && precision_ < 0) || (width_ < 0 && (has('-') || has('0'))) ||
        (has('-') && has('0')) || (has('+') && has(' ')))
      refuse();
    format.remove_prefix(1);
    check_value_size(width_);
  }

  /// `used` counts the arguments that fields without a position have taken.
  [[nodiscard]] std::string written(const Invocation& call, std::size_t& used) const {
    if (text_ == "%%") return "%";
    if (text_ == "%n") return "\n";
    const std::size_t at = position_ > 0 ? position_ : ++used;
    if (at >= call.size()) fail_evaluation("IllegalArgumentException", quote_string(text_) + " has no argument");
    const std::string text = unpadded(call[at], call.types[at]);
    const std::string padding(std::max<std::int64_t>(width_ - utf8::length(text), 0), ' ');
    if ((width_ >= 0 || precision_ >= 0) && text.find_first_of("\xF0\xF1\xF2\xF3\xF4") != std::string::npos) refuse();
    return has('-') ? text + padding : padding + text;
  }

 private:
  [[noreturn]] void refuse() const { throw Unmatched(quote_string(text_) + " in a format, with its argument,"); }
  [[nodiscard]] bool has(char flag) const { return flags_.find(flag) != std::string_view::npos; }

  [[nodiscard]] std::string signed_number(bool is_negative, const std::string& digits) const {
    const std::string sign = is_negative ? "-" : has('+') ? "+" : has(' ') ? " " : "";
    const std::string text = has(',') ? with_thousands(digits) : digits;
    return sign +
           std::string(has('0') ? std::max<std::int64_t>(width_ - std::ssize(sign) - std::ssize(text), 0) : 0, '0') +
           text;
  }

  [[nodiscard]] std::string unpadded(const Value& value, const DataType& type) const {
    const char letter = text_.back();
    const bool is_null_number = is_null(value) && std::string_view("dfx").find(letter) != std::string_view::npos;
    if (is_null_number || ((letter == 's' || letter == 'S') && (flags_.empty() || flags_ == "-"))) {
      if (!is_null(value) && (type.is_nested() || type == kBinary || (type.kind == Kind::Decimal && type.scale > 6)))
        refuse();
      // Java is handed a date or a time as the number that Spark keeps.
      std::string text = format_value(value, type.is_temporal() || type.is_interval() ? kLong : type);
      if (precision_ >= 0) text.resize(utf8::offset(text, precision_));
      return letter == 'S' ? utf8::upper_case(text) : text;
    }
    if (is_null(value)) refuse();
    if (letter == 'd' && type.is_integer() && precision_ < 0)
      return signed_number(std::get<std::int64_t>(value) < 0, unsigned_text(exact_digits(value, type), 0));
    if ((letter == 'x' || letter == 'X') && type.is_integer() && precision_ < 0 &&
        flags_.find_first_of("+, ") == std::string_view::npos) {
      const std::string digits =
          fmt::format("{:x}", std::get<std::int64_t>(value) & (UINT64_MAX >> (64 - 8 * default_size(type))));
      return signed_number(false, letter == 'X' ? upper(digits) : digits);
    }
    if (std::string_view("feE").find(letter) == std::string_view::npos || !type.is_floating() ||
        !std::isfinite(std::get<double>(value)))
      refuse();
    const std::int64_t places = precision_ < 0 ? 6 : precision_;
    const double number = std::get<double>(value);
    if (letter != 'f') return signed_number(std::signbit(number), with_exponent(number, places, letter));
    return signed_number(std::signbit(number),
                         unsigned_text(ScaledDigits::printed(number).rounded(places, Rounding::HalfUp), places));
  }

  std::string_view text_, flags_;
  std::int64_t position_ = -1, width_ = -1, precision_ = -1;
};

Value formatted_arguments(const Invocation& call) {
  if (is_null(call[0])) return {};
  std::string text;
  std::size_t used = 0;
  for (std::string_view format = call.text(0); !format.empty(); check_value_size(text.size())) {
    const std::size_t size = std::min(format.find('%'), format.size());
    text += std::exchange(format, format.substr(size)).substr(0, size);
    if (!format.empty()) text += FormatField(format).written(call, used);
  }
  return text;
}

void type_by_digits(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const auto format = NumberFormat::of(constant_text(operands, 1));
  if (!format || format->type().precision > DataType::kMaxPrecision)
    throw TypeMismatch(1, "a format of 1 to 38 digits, such as '9,999.99',");
  typing.result = format->type();
}

Value number_in_format(const Invocation& call) {
  const auto number = NumberFormat::of(call.text(1))->read(call.text(0));
  if (!number)
    fail_evaluation("INVALID_FORMAT", quote_string(call.text(0)) + " does not fit " + quote_string(call.text(1)));
  return *number;
}

Value in_format(const Invocation& call) {
  const DataType& type = call.types[0];
  if (type.is_temporal()) return write_time(instant_of(call, 0), call.clock.zone, call.text(1));
  if (type.is_bytes()) {
    const std::string name = lower(call.text(1));
    if (name == "utf-8") utf8::require_valid(call.text(0));
    if (name == "hex" || name == "base64") return find_function(name)->evaluate(call);
    return name == "utf-8" ? call[0] : throw Unmatched("the format " + quote_string(name));
  }
  const auto format = NumberFormat::of(call.text(1));
  if (!format) fail_evaluation("INVALID_FORMAT", quote_string(call.text(1)) + " is not a format of numbers");
  const DataType exact = type.kind == Kind::Double  ? DataType{Kind::Decimal, 30, 15}
                         : type.kind == Kind::Float ? DataType{Kind::Decimal, 14, 7}
                                                    : type;
  const Value number = cast_value(call[0], type, exact, call.ansi);
  return is_null(number) ? number : format->written(format_value(number, exact));
}

constexpr std::array kFormatEntries{
    scalar("format_string printf", "string, any... -> string", formatted_arguments)
        .sees_nulls()
        .one_to_one()
        .costs(Effort::Parse),
    scalar("format_number", "number, int -> string | number, string -> string", grouped_number).costs(Effort::Parse),
    scalar("to_char to_varchar", "timestamp, string -> string | number, string -> string | binary, string -> string",
           in_format)
        .typed_by([](std::span<const Operand> operands, Typing& typing, bool) {
          if (operands[0].type.is_string() && !operands[0].is_untyped) typing.operands[0] = kDouble;
        })
        .costs(Effort::Parse),
    scalar("to_number", "string, string", number_in_format).typed_by(type_by_digits).costs(Effort::Parse),
    scalar("try_to_number", "string, string", or_null<number_in_format>).typed_by(type_by_digits).costs(Effort::Parse),
};

}  // namespace

std::span<const Function> formats() { return kFormatEntries; }

}  // namespace joinsim::entries
