#include "function/cast.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/interval.h"
#include "core/text.h"
#include "function/coercion.h"
#include "function/entries.h"
#include "function/faults.h"

namespace joinsim {
namespace {

Value cast_text(const std::string& text, const DataType& to, bool ansi) {
  if (auto parsed = parse_value(text, to)) return *parsed;
  const auto point = text.find('.');
  if (!ansi && to.is_integer() && point != std::string::npos &&
      trim(std::string_view(text).substr(point + 1)).find_first_not_of("0123456789") == std::string_view::npos) {
    return parse_value(text.substr(0, point), to).value_or(Value());
  }
  return fault(ansi, "CAST_INVALID_INPUT", fmt::format("{} is not a valid {}", quote_string(text), to_string(to)));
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
  if (to.is_bytes()) return format_value(value, from);
  if (from.is_bytes()) return cast_text(std::get<std::string>(value), to, ansi);
  if (from.is_nested()) return cast_nested(items_of(value), from, to, ansi);
  if (from.is_temporal() && to.is_temporal()) return cast_time(std::get<std::int64_t>(value), from, to, ansi);
  if (from.is_interval() || to.is_interval()) return cast_interval(std::get<std::int64_t>(value), from, to);
  if (to.kind == Kind::Boolean) return truth(to_number(value, from) != 0);
  if (to.is_floating() || to.kind == Kind::Timestamp) return from_number(to_number(value, from), to);
  if (from.is_floating() || from.kind == Kind::Timestamp) {
    const double number = to_number(value, from);
    if (to.kind != Kind::Decimal)
      return floating_to_integer(from.is_floating() ? number : std::floor(number), to, ansi);
    if (!std::isfinite(number)) return {};
    const auto parsed = parse_value(format_value(number, kDouble), to);
    return parsed ? *parsed : checked_decimal(std::nullopt, to, ansi);
  }
  const Int128 digits = from.kind == Kind::Decimal ? std::get<Int128>(value) : std::get<std::int64_t>(value);
  if (to.kind == Kind::Decimal) return checked_decimal(rescale(digits, from.scale, to), to, ansi);
  return checked_integer(digits / power_of_ten(from.scale), to, ansi, "CAST_OVERFLOW");
}

}  // namespace joinsim
