#include "function/roundings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"

// Functions that round.
namespace joinsim::entries {
namespace {

void type_rounded(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands.size() > 1 && operands[1].constant == nullptr) throw TypeMismatch(1, "a constant");
  const auto* given = operands.size() > 1 ? std::get_if<std::int64_t>(operands[1].constant) : nullptr;
  const int places = given == nullptr ? 0 : static_cast<int>(std::clamp<std::int64_t>(*given, -100, 100));
  const DataType& type = typing.result = typing.operands[0];
  if (type.kind != Kind::Decimal) return;
  const int scale = std::clamp(places, 0, type.scale);
  const int precision = std::max(type.precision - type.scale, -places) + 1 + scale;
  typing.result = {Kind::Decimal, std::min(precision, DataType::kMaxPrecision), scale};
}

/// With a number of places, floor() and ceil() work on decimals.
void type_floor(std::span<const Operand> operands, Typing& typing, bool ansi) {
  DataType& type = typing.operands[0];
  if (operands.size() > 1) {
    const bool is_text = !operands[0].type.is_numeric();
    type = is_text                    ? DataType{Kind::Decimal, 38, 18}
           : type == kDouble          ? DataType{Kind::Decimal, 30, 15}
           : type.kind == Kind::Float ? DataType{Kind::Decimal, 14, 7}
                                      : as_decimal(type);
    type_rounded(operands, typing, ansi);
  } else if (type.kind == Kind::Decimal) {
    typing.result = bounded_decimal(type.precision - type.scale + std::min(type.scale, 1), 0);
  } else {
    type = type.is_integer() ? kLong : kDouble;
  }
}

Value rounded_floating(double number, std::int64_t places, Rounding rounding, const DataType& type) {
  if (!std::isfinite(number)) return number;
  const ScaledDigits result = ScaledDigits::printed(number).rounded(places, rounding);
  const auto parsed = parse_value(fmt::format("{}e{}", result.digits, -result.scale), type);
  return parsed ? *parsed : std::abs(number) < 1 ? 0 : number * HUGE_VAL;
}

template <Rounding kRounding>
Value rounded_number(const Invocation& call) {
  constexpr std::int64_t kMostPlaces = 400;  // beyond the range of a double
  const std::int64_t places = std::clamp(whole_or(call, 1, 0), -kMostPlaces, kMostPlaces);
  if (const auto* number = std::get_if<double>(&call[0])) {
    if (call.result.is_floating()) return rounded_floating(*number, places, kRounding, call.result);
    return cast_value(kRounding == Rounding::Floor ? std::floor(*number) : std::ceil(*number), kDouble, kLong, false);
  }
  const bool is_decimal = call.result.kind == Kind::Decimal;
  const auto [digits, scale] =
      ScaledDigits{is_decimal ? std::get<Int128>(call[0]) : call.whole(0), call.types[0].scale}.rounded(places,
                                                                                                        kRounding);
  const auto exact =
      rescale(digits, static_cast<int>(scale), is_decimal ? call.result : DataType{Kind::Decimal, 38, 0});
  return is_decimal ? checked_decimal(exact, call.result, true)
                    : checked_integer(exact.value(), call.result, call.ansi);
}

constexpr std::array kRoundingEntries{
    scalar("floor", "number, int? -> bigint", rounded_number<Rounding::Floor>).typed_by(type_floor),
    scalar("ceil ceiling", "number, int? -> bigint", rounded_number<Rounding::Ceiling>).typed_by(type_floor),
    scalar("round", "number, int?", rounded_number<Rounding::HalfUp>)
        .typed_by(type_rounded)
        .hides_null_rule()
        .costs(Effort::Text),
    scalar("bround", "number, int?", rounded_number<Rounding::HalfEven>)
        .typed_by(type_rounded)
        .hides_null_rule()
        .costs(Effort::Text),
    scalar("rint", "double -> double", [](const Invocation& call) -> Value { return std::nearbyint(call.real(0)); }),
};

}  // namespace

ScaledDigits ScaledDigits::printed(double number) {
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.data(), text.data() + text.size() - 1, number, std::chars_format::scientific).ptr;
  const char* const exponent = std::find<const char*>(text.data(), end, 'e');
  ScaledDigits result{0, -std::strtol(exponent + 1, nullptr, 10) - 1};
  for (const char c : std::string_view(text.data(), exponent)) {
    if (c == '-' || c == '.') continue;
    result.digits = result.digits * 10 + (number < 0 ? '0' - c : c - '0');
    ++result.scale;
  }
  return result;
}

ScaledDigits ScaledDigits::rounded(std::int64_t places, Rounding rounding) const {
  if (places >= scale) return *this;
  const Int128 size = digits < 0 ? -digits : digits;
  const bool is_tiny = scale - places > DataType::kMaxPrecision;
  const Int128 unit = is_tiny ? 1 : power_of_ten(static_cast<int>(scale - places));
  const Int128 kept = is_tiny ? 0 : size / unit, rest = size - kept * unit;
  const bool is_half = !is_tiny && rest == unit / 2, is_more = !is_tiny && rest > unit / 2;
  bool grows = false;
  switch (rounding) {
    case Rounding::HalfUp: grows = is_more || is_half; break;
    case Rounding::HalfEven: grows = is_more || (is_half && kept % 2 == 1); break;
    case Rounding::Floor: grows = rest > 0 && digits < 0; break;
    case Rounding::Ceiling: grows = rest > 0 && digits > 0; break;
  }
  return {(kept + (grows ? 1 : 0)) * (digits < 0 ? -1 : 1), places};
}

std::span<const Function> roundings() { return kRoundingEntries; }

}  // namespace joinsim::entries
