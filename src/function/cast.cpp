#include "function/cast.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/interval.h"
#include "core/text.h"
#include "function/coercion.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/variants.h"

namespace joinsim {
namespace {

/// Java also takes a suffix such as the d of 1.5d, and rounds what is out of range to infinity or zero.
std::optional<Value> loose_floating(std::string_view text, const DataType& to) {
  if (text.find_first_of("dDfF") + 1 == text.size() && !text.empty()) text.remove_suffix(1);
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return std::nullopt;
  const std::string digits(text);
  char* end = nullptr;
  const double number = to.kind == Kind::Float ? std::strtof(digits.c_str(), &end) : std::strtod(digits.c_str(), &end);
  return *end == '\0' ? std::optional<Value>(number) : std::nullopt;
}

/// Without ANSI rules a fraction is dropped.
std::optional<Value> loose_integer(std::string_view text, const DataType& to) {
  const auto point = text.find('.');
  if (point == std::string_view::npos || text.find_first_not_of("0123456789", point + 1) != std::string_view::npos)
    return std::nullopt;
  const std::string_view whole = text.substr(0, point);
  return parse_value(whole.empty() || whole == "-" || whole == "+" ? "0" : whole, to);
}

Value cast_text(const std::string& written, const DataType& to, bool ansi) {
  std::string_view text = written;
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  auto parsed = to.is_floating() && text.ends_with(')') ? std::nullopt : parse_value(text, to);  // C++ reads nan(1).
  if (!parsed && to.is_floating()) parsed = loose_floating(text, to);
  if (!parsed && to.is_integer() && !ansi) parsed = loose_integer(text, to);
  if (parsed || !ansi) return parsed.value_or(Value());
  if (to.kind == Kind::Decimal && parse_value(text, {Kind::Decimal, DataType::kMaxPrecision, 0}))
    return checked_decimal(std::nullopt, to, ansi);
  return fault(ansi, "CAST_INVALID_INPUT", fmt::format("{} is not a valid {}", quote_string(written), to_string(to)));
}

/// Java saturates at the range of a long or an int, and then narrows.
Value floating_to_integer(double number, const DataType& to, bool ansi) {
  const auto whole = static_cast<Int128>(std::isnan(number) ? 0 : std::clamp(number, -1e30, 1e30));
  if (!std::isnan(number) && fits(whole, to)) return static_cast<std::int64_t>(whole);
  const Int128 limit = Int128{1} << (to.kind == Kind::Long ? 63 : 31);
  return fault(ansi, "CAST_OVERFLOW", fmt::format("{} does not fit {}", format_value(number, kDouble), to_string(to)),
               checked_integer(std::clamp(whole, -limit, limit - 1), to, false));
}

/// Dates and both kinds of timestamp meet on the wall clock.
Value cast_time(std::int64_t time, const DataType& from, const DataType& to, bool ansi) {
  const Value local = from == kDate ? checked_integer(Int128{time} * kMicrosPerDay, to, ansi, "DATETIME_OVERFLOW")
                                    : from.zone().to_local(time);
  const auto micros = std::get<std::int64_t>(local);
  return to == kDate ? day_of(micros) : to.zone().to_instant(micros);
}

/// Rounds only once, which a way through a double would not.
Value to_floating(const Value& value, const DataType& from, const DataType& to) {
  constexpr int kExactDigits = 15;
  if (from.kind == Kind::Decimal && (from.precision > kExactDigits || to.kind == Kind::Float))
    return cast_text(format_value(value, from), to, false);
  if (from.is_integer() && to.kind == Kind::Float) return double{static_cast<float>(std::get<std::int64_t>(value))};
  return from_number(to_number(value, from), to);
}

/// A number counts seconds, and true is one microsecond.
Value number_to_timestamp(const Value& value, const DataType& from, bool ansi) {
  if (from == kBoolean) return value;
  if (const auto* seconds = std::get_if<double>(&value)) {
    if (std::isfinite(*seconds)) return floating_to_integer(*seconds * kMicrosPerSecond, kLong, ansi);
    return fault(ansi, "CAST_INVALID_INPUT", format_value(value, from) + " is not a valid timestamp");
  }
  constexpr int kPlaces = 6;
  const Int128 limit = INT64_MAX;
  const Int128 digits = from.kind == Kind::Decimal ? std::get<Int128>(value) / power_of_ten(from.scale - kPlaces)
                                                   : std::get<std::int64_t>(value);
  return static_cast<std::int64_t>(
      std::clamp(std::clamp(digits, -limit, limit) * power_of_ten(kPlaces - from.scale), -limit - 1, limit));
}

/// As a number, an interval counts its last unit.
Value cast_interval(std::int64_t amount, const DataType& from, const DataType& to) {
  if (!from.is_interval()) return checked_integer(Int128{amount} * size_of(to.last_unit), to, true, "CAST_OVERFLOW");
  if (!to.is_interval()) return checked_integer(amount / size_of(from.last_unit), to, true, "CAST_OVERFLOW");
  return to.last_unit == TimeUnit::Second ? amount : amount - amount % size_of(to.last_unit);
}

Value cast_nested(std::vector<Value> items, const DataType& from, const DataType& to, bool ansi) {
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = cast_value(items[i], item_type(from, i), item_type(to, i), ansi);
  return Nested(std::move(items));
}

/// NULL for each part of the value that a CAST refuses under ANSI rules.
Value cast_or_null(const Value& value, const DataType& from, const DataType& to) {
  if (!is_null(value) && from.is_nested() && to.is_nested()) {
    std::vector<Value> items = items_of(value);
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i] = cast_or_null(items[i], item_type(from, i), item_type(to, i));
    return Nested(std::move(items));
  }
  // Text is what mostly fails, and without ANSI rules the same text gives NULL, with no exception to catch.
  if (from.is_bytes() && is_null(cast_value(value, from, to, false))) return {};
  try {
    return cast_value(value, from, to, true);
  } catch (const InputError&) {
    return {};
  }
}

/// `double(x)` is `CAST(x AS double)`.
constexpr Function cast_function(std::string_view name, std::string_view signature) {
  return entries::scalar(name, signature)
      .becomes(Op::Cast)
      .typed_by([](std::span<const Operand> operands, Typing& typing, bool) {
        if (!operands[0].is_untyped && !can_cast(operands[0].type, typing.result))
          throw TypeMismatch(0, "one that casts to " + to_string(typing.result));
      });
}

constexpr std::array kCastEntries{
    entries::scalar("cast", "any",
                    [](const Invocation& call) { return cast_value(call[0], call.types[0], call.result, call.ansi); })
        .known_as(Op::Cast),
    entries::scalar("<try_cast>", "any",
                    [](const Invocation& call) { return cast_or_null(call[0], call.types[0], call.result); }),
    cast_function("boolean", "any -> boolean"),
    cast_function("tinyint", "any -> tinyint"),
    cast_function("smallint", "any -> smallint"),
    cast_function("int", "any -> int"),
    cast_function("bigint", "any -> bigint"),
    cast_function("float", "any -> float"),
    cast_function("double", "any -> double"),
    cast_function("decimal", "any -> decimal(10,0)"),
    cast_function("string", "any -> string"),
    cast_function("binary", "any -> binary"),
    cast_function("date", "any -> date"),
    cast_function("timestamp", "any -> timestamp"),
};

}  // namespace

std::span<const Function> entries::casts() { return kCastEntries; }

Value cast_value(const Value& value, const DataType& from, const DataType& to, bool ansi) {
  if (is_null(value) || from == to) return value;
  if (from.is_variant) return entries::cast_from_variant(std::get<std::string>(value), to, ansi);
  if (to.is_variant) return entries::cast_to_variant(value, from);
  if (to.is_bytes()) return format_value(value, from);
  if (from.is_bytes()) return cast_text(std::get<std::string>(value), to, ansi);
  if (from.is_nested()) return cast_nested(items_of(value), from, to, ansi);
  if (from.is_temporal() && to.is_temporal()) return cast_time(std::get<std::int64_t>(value), from, to, ansi);
  if (from.is_interval() || to.is_interval()) return cast_interval(std::get<std::int64_t>(value), from, to);
  if (to.kind == Kind::Boolean) return truth(to_number(value, from) != 0);
  if (to.is_floating()) return to_floating(value, from, to);
  if (to.kind == Kind::Timestamp) return number_to_timestamp(value, from, ansi);
  if (from.kind == Kind::Timestamp && to.is_integer()) {
    const std::int64_t seconds = floor_divide(std::get<std::int64_t>(value), kMicrosPerSecond);
    return fits(seconds, to) ? seconds : fault(ansi, "CAST_OVERFLOW", "a timestamp does not fit " + to_string(to));
  }
  if (from.is_floating() || from.kind == Kind::Timestamp) {
    const double number = to_number(value, from);
    if (to.kind != Kind::Decimal) return floating_to_integer(number, to, ansi);
    if (!std::isfinite(number)) return {};
    const auto parsed = parse_value(format_value(number, kDouble), to);
    return parsed ? *parsed : checked_decimal(std::nullopt, to, ansi);
  }
  const Int128 digits = from.kind == Kind::Decimal ? std::get<Int128>(value) : std::get<std::int64_t>(value);
  if (to.kind == Kind::Decimal) return checked_decimal(rescale(digits, from.scale, to), to, ansi);
  return checked_integer(digits / power_of_ten(from.scale), to, ansi, "CAST_OVERFLOW");
}

}  // namespace joinsim
