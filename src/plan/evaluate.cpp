#include "plan/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "core/calendar.h"
#include "core/error.h"
#include "core/text.h"

namespace joinsim {
namespace {

/// What Spark does with a value that it cannot compute: fail the query, or go on with `lenient`.
Value fault(bool ansi, const char* error_class, const std::string& problem, Value lenient = {}) {
  if (!ansi) return lenient;
  throw InputError("query", fmt::format("{}, so Spark fails with {}", problem, error_class),
                   "Mend the data or the expression, or set spark.sql.ansi.enabled=false");
}

Value checked_integer(Int128 number, DataType type, bool ansi, const char* error_class) {
  if (fits(number, type)) return static_cast<std::int64_t>(number);
  const int unused_bits = 64 - 8 * default_size(type);
  const auto wrapped = static_cast<std::int64_t>(static_cast<std::uint64_t>(number) << unused_bits) >> unused_bits;
  return fault(ansi, error_class, fmt::format("{} does not fit {}", number, to_string(type)), wrapped);
}

Value checked_decimal(std::optional<Int128> digits, DataType type, bool ansi) {
  return digits ? Value(*digits) : fault(ansi, "NUMERIC_VALUE_OUT_OF_RANGE", "a value does not fit " + to_string(type));
}

Value cast_text(const std::string& text, DataType to, bool ansi) {
  if (auto parsed = parse_value(text, to)) return *parsed;
  const auto point = text.find('.');
  if (!ansi && to.is_integer() && point != std::string::npos &&
      trim(std::string_view(text).substr(point + 1)).find_first_not_of("0123456789") == std::string_view::npos) {
    return parse_value(text.substr(0, point), to).value_or(Value());
  }
  return fault(ansi, "CAST_INVALID_INPUT", fmt::format("{} is not a valid {}", quote_string(text), to_string(to)));
}

/// Java saturates at the range of a long or an int, and then narrows.
Value floating_to_integer(double number, DataType to, bool ansi) {
  const auto whole = static_cast<Int128>(std::isnan(number) ? 0 : std::clamp(number, -1e30, 1e30));
  if (!std::isnan(number) && fits(whole, to)) return static_cast<std::int64_t>(whole);
  const Int128 limit = Int128{1} << (to.kind == Kind::Long ? 63 : 31);
  return fault(ansi, "CAST_OVERFLOW", fmt::format("{} does not fit {}", format_value(number, kDouble), to_string(to)),
               checked_integer(std::clamp(whole, -limit, limit - 1), to, false, ""));
}

Value division_by_zero(bool ansi) { return fault(ansi, "DIVIDE_BY_ZERO", "a divisor is zero"); }

Value floating_arithmetic(Op op, double a, double b, DataType type) {
  double result = 0;
  switch (op) {
    case Op::Add: result = a + b; break;
    case Op::Subtract: result = a - b; break;
    case Op::Multiply: result = a * b; break;
    case Op::Divide: result = a / b; break;
    default:
      result = std::fmod(a, b);
      if (op == Op::Pmod && result < 0) result = std::fmod(result + b, b);
  }
  return from_number(result, type);
}

template <typename Integer>
Integer exact_arithmetic(Op op, const Integer& a, const Integer& b) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    default: return op == Op::Pmod && a % b < 0 ? (a % b + b) % b : a % b;
  }
}

Value decimal_arithmetic(const Expr& expr, Int128 left, Int128 right, bool ansi) {
  using Wide = boost::multiprecision::int512_t;
  const auto shifted = [](Wide digits, int places) {
    while (places-- > 0) digits *= 10;
    return digits;
  };
  const int left_scale = expr.args[0]->type.scale;
  const int right_scale = expr.args[1]->type.scale;
  int scale = std::max(left_scale, right_scale);
  Wide result;
  if (expr.op == Op::Multiply) {
    scale = left_scale + right_scale;
    result = Wide(left) * Wide(right);
  } else if (expr.op == Op::Divide) {
    scale = expr.type.scale + 1;
    result = shifted(left, scale + right_scale) / shifted(right, left_scale);
  } else {
    result = exact_arithmetic(expr.op, shifted(left, scale - left_scale), shifted(right, scale - right_scale));
  }
  const Wide unit = shifted(1, scale - expr.type.scale);
  const Wide size = shifted((abs(result) + unit / 2) / unit, expr.type.scale - scale);
  if (size >= shifted(1, expr.type.precision)) return checked_decimal(std::nullopt, expr.type, ansi);
  return result < 0 ? -size.convert_to<Int128>() : size.convert_to<Int128>();
}

Value shift_time(const Expr& expr, std::int64_t time, std::int64_t amount, bool ansi) {
  const Int128 step = expr.op == Op::Subtract ? -Int128{amount} : amount;
  const bool is_date = expr.type.kind == Kind::Date;
  const Kind unit = expr.args[1]->type.kind;
  if (unit == Kind::MonthInterval) {
    const std::int64_t day = is_date ? time : day_of(time);
    return time + (add_months(day, static_cast<std::int64_t>(step)) - day) * (is_date ? 1 : kMicrosPerDay);
  }
  return checked_integer(time + (is_date && unit == Kind::Interval ? step / kMicrosPerDay : step), expr.type, ansi,
                         "DATETIME_OVERFLOW");
}

Value arithmetic(const Expr& expr, const Value& a, const Value& b, bool ansi) {
  if (expr.op >= Op::Divide && to_number(b, expr.args[1]->type) == 0) return division_by_zero(ansi);
  if (expr.type.is_floating()) return floating_arithmetic(expr.op, std::get<double>(a), std::get<double>(b), expr.type);
  if (expr.type.kind == Kind::Decimal) return decimal_arithmetic(expr, std::get<Int128>(a), std::get<Int128>(b), ansi);
  const auto x = std::get<std::int64_t>(a);
  const auto y = std::get<std::int64_t>(b);
  if (expr.type.is_temporal()) return shift_time(expr, x, y, ansi);
  const Int128 unit =
      expr.args[0]->type.kind == Kind::Date ? kMicrosPerDay : 1;  // A difference of dates is an interval.
  return checked_integer(exact_arithmetic<Int128>(expr.op, x, y) * unit, expr.type, ansi, "ARITHMETIC_OVERFLOW");
}

Value negated(const Value& value, DataType type, bool ansi) {
  if (const auto* number = std::get_if<double>(&value)) return -*number;
  if (const auto* digits = std::get_if<Int128>(&value)) return -*digits;
  return checked_integer(-Int128{std::get<std::int64_t>(value)}, type, ansi, "ARITHMETIC_OVERFLOW");
}

Value floored(const Value& value, DataType type) {
  if (const auto* number = std::get_if<double>(&value)) return floating_to_integer(std::floor(*number), kLong, false);
  const auto* digits = std::get_if<Int128>(&value);
  if (digits == nullptr) return value;
  const Int128 unit = power_of_ten(type.scale);
  return *digits / unit - (*digits % unit < 0 ? 1 : 0);
}

bool matches_like(std::string_view text, std::string_view pattern) {
  const auto next_character = [&](std::size_t at) {
    for (++at; at < text.size() && (text[at] & 0xC0) == 0x80;) ++at;
    return at;
  };
  std::size_t at = 0, next = 0, retry_at = 0, retry_next = std::string_view::npos;
  while (at < text.size()) {
    const char wanted = next < pattern.size() ? pattern[next] : '\0';
    const std::size_t plain = wanted == '\\' && next + 1 < pattern.size() ? next + 1 : next;
    if (wanted == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (wanted == '_') {
      at = next_character(at);
      ++next;
    } else if (plain < pattern.size() && pattern[plain] == text[at]) {
      ++at;
      next = plain + 1;
    } else if (retry_next != std::string_view::npos) {
      at = retry_at = next_character(retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == std::string_view::npos;
}

bool order_satisfies(Op comparison, int order) {
  switch (comparison) {
    case Op::Less: return order < 0;
    case Op::LessOrEqual: return order <= 0;
    case Op::Greater: return order > 0;
    case Op::GreaterOrEqual: return order >= 0;
    default: return order == 0;
  }
}

/// The operators that skip arguments. `arg` evaluates one on demand.
template <typename Argument>
std::optional<Value> apply_lazily(const Expr& expr, Argument arg) {
  const std::size_t count = expr.args.size();
  switch (expr.op) {
    case Op::And:
    case Op::Or: {
      const Value decisive = truth(expr.op == Op::Or);
      const Value left = arg(0);
      if (left == decisive) return decisive;
      const Value right = arg(1);
      return right == decisive || !is_null(left) ? right : left;
    }
    case Op::Case:
      for (std::size_t i = 0; i + 1 < count; i += 2) {
        if (is_true(arg(i))) return arg(i + 1);
      }
      return arg(count - 1);
    case Op::Coalesce:
      for (std::size_t i = 0; i < count; ++i) {
        if (Value value = arg(i); !is_null(value)) return value;
      }
      return Value();
    default: return std::nullopt;
  }
}

Value is_in_list(std::span<const Value> args) {
  if (is_null(args[0])) return {};
  if (std::ranges::any_of(args.subspan(1), [&](const Value& item) { return compare(args[0], item) == 0; }))
    return truth(true);
  return std::ranges::any_of(args, is_null) ? Value() : truth(false);
}

}  // namespace

Value cast_value(const Value& value, DataType from, DataType to, bool ansi) {
  if (is_null(value) || from == to) return value;
  if (to.is_string()) return format_value(value, from);
  if (from.is_string()) return cast_text(std::get<std::string>(value), to, ansi);
  if (from.kind == Kind::Date && to.kind == Kind::Timestamp) {
    return checked_integer(Int128{std::get<std::int64_t>(value)} * kMicrosPerDay, to, ansi, "DATETIME_OVERFLOW");
  }
  if (from.kind == Kind::Timestamp && to.kind == Kind::Date) return day_of(std::get<std::int64_t>(value));
  if (to.kind == Kind::Boolean) return truth(to_number(value, from) != 0);
  if (to.is_floating() || to.kind == Kind::Timestamp) return from_number(to_number(value, from), to);
  if (from.is_floating() || from.kind == Kind::Timestamp) {
    const double number = to_number(value, from);
    if (to.kind != Kind::Decimal)
      return floating_to_integer(from.is_floating() ? number : std::floor(number), to, ansi);
    if (!std::isfinite(number)) return {};
    const auto parsed = parse_value(format_value(number, from.is_floating() ? from : kDouble), to);
    return parsed ? *parsed : checked_decimal(std::nullopt, to, ansi);
  }
  const Int128 digits = from.kind == Kind::Decimal ? std::get<Int128>(value) : std::get<std::int64_t>(value);
  if (to.kind == Kind::Decimal) return checked_decimal(rescale(digits, from.scale, to), to, ansi);
  return checked_integer(digits / power_of_ten(from.scale), to, ansi, "CAST_OVERFLOW");
}

Value apply(const Expr& expr, std::span<const Value> args, bool ansi) {
  if (auto result = apply_lazily(expr, [&](std::size_t i) { return args[i]; })) return std::move(*result);
  switch (expr.op) {
    case Op::IsNull: return truth(is_null(args[0]));
    case Op::IsNotNull: return truth(!is_null(args[0]));
    case Op::NullSafeEqual: return truth(compare(args[0], args[1]) == 0);
    case Op::In: return is_in_list(args);
    default: break;
  }
  if (std::ranges::any_of(args, is_null)) return {};
  if (is_comparison(expr.op)) return truth(order_satisfies(expr.op, compare(args[0], args[1])));
  const auto text = [](const Value& value) -> const std::string& { return std::get<std::string>(value); };
  switch (expr.op) {
    case Op::Cast: return cast_value(args[0], expr.args[0]->type, expr.type, ansi);
    case Op::Not: return truth(!is_true(args[0]));
    case Op::Like: return truth(matches_like(text(args[0]), text(args[1])));
    case Op::Negate: return negated(args[0], expr.type, ansi);
    case Op::Floor: return floored(args[0], expr.args[0]->type);
    case Op::Concat: return joined(args, "", text);
    case Op::DateTrunc: {
      const auto truncated = truncate_timestamp(text(args[0]), std::get<std::int64_t>(args[1]));
      return truncated ? Value(*truncated) : Value();
    }
    default: return arithmetic(expr, args[0], args[1], ansi);
  }
}

Value evaluate(const Expr& expr, const std::function<Value(const Expr&)>& leaf, bool ansi) {
  if (expr.op == Op::Literal) return expr.value;
  if (expr.op == Op::Column || expr.op > Op::DateTrunc) return leaf(expr);
  const auto arg = [&](std::size_t i) { return evaluate(*expr.args[i], leaf, ansi); };
  if (auto result = apply_lazily(expr, arg)) return std::move(*result);
  std::vector<Value> args;
  args.reserve(expr.args.size());
  for (std::size_t i = 0; i < expr.args.size(); ++i) args.push_back(arg(i));
  return joinsim::apply(expr, args, ansi);
}

bool is_evaluable(const ExprPtr& expr) {
  return !contains(expr, [](const Expr& part) { return part.op > Op::DateTrunc; });
}

}  // namespace joinsim
