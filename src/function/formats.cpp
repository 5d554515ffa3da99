#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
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

Value grouped_number(const Invocation& call) {
  if (call.types[1].is_string()) throw Unmatched("the number pattern " + quote_string(call.text(1)));
  constexpr std::int64_t kMostPlaces = 300;
  const std::int64_t places = call.whole(1);
  if (places < 0) return {};
  const double number = to_number(call[0], call.types[0]);
  if (places > kMostPlaces || !std::isfinite(number))
    throw Unmatched(fmt::format("format_number({}, {})", number, places));
  const ScaledDigits digits =
      call.types[0].is_floating() ? ScaledDigits::printed(number) : exact_digits(call[0], call.types[0]);
  // A double that prints as a tie goes by its exact value.
  const std::string text = call.types[0].is_floating() && digits.scale > places
                               ? fmt::format("{:.{}f}", std::abs(number), places)
                               : unsigned_text(digits.rounded(places, Rounding::HalfEven), places);
  return (std::signbit(number) ? "-" : "") + with_thousands(text);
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
    if (letter != 'f' || !type.is_floating() || !std::isfinite(std::get<double>(value))) refuse();
    const std::int64_t places = precision_ < 0 ? 6 : precision_;
    const double number = std::get<double>(value);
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

/// The decimal that holds a format such as '9,999.99'.
void type_by_digits(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const std::string format = upper(constant_text(operands, 1));
  const auto digits_from = [&](std::size_t at) {
    return static_cast<int>(
        std::ranges::count_if(format.substr(std::min(at, format.size())), [](char c) { return c == '0' || c == '9'; }));
  };
  typing.result = {Kind::Decimal, digits_from(0), digits_from(format.find_first_of(".D"))};
  if (typing.result.precision == 0 || typing.result.precision > DataType::kMaxPrecision)
    throw TypeMismatch(1, "a format of 1 to 38 digits");
}

Value in_format(const Invocation& call) {
  if (!call.types[0].is_temporal()) throw Unmatched("to_char() of anything but a date or a timestamp");
  return write_time(instant_of(call, 0), call.clock.zone, call.text(1));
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
    scalar("to_number try_to_number", "string, string").typed_by(type_by_digits).costs(Effort::Parse),
};

}  // namespace

std::span<const Function> formats() { return kFormatEntries; }

}  // namespace joinsim::entries
