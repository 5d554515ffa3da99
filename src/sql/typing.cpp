#include "sql/typing.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/print.h"

namespace joinsim::sql {
namespace {

constexpr int kLeastAdjustedScale = 6;  // DecimalType.MINIMUM_ADJUSTED_SCALE

DataType as_decimal(DataType type) {
  switch (type.kind) {
    case Kind::Byte: return {Kind::Decimal, 3, 0};
    case Kind::Short: return {Kind::Decimal, 5, 0};
    case Kind::Int: return {Kind::Decimal, 10, 0};
    case Kind::Long: return {Kind::Decimal, 20, 0};
    default: return type;
  }
}

/// An integer literal needs only as many digits as it has.
DataType operand_decimal(const ExprPtr& expr) {
  if (expr->op != Op::Literal || !expr->type.is_integer()) return as_decimal(expr->type);
  const std::string digits = format_value(expr->value, expr->type);
  return {Kind::Decimal, static_cast<int>(digits.size()) - (digits[0] == '-' ? 1 : 0), 0};
}

/// Past 38 digits, the fraction gives way first.
DataType bounded_decimal(int whole_digits, int scale, int least_scale) {
  if (whole_digits + scale <= DataType::kMaxPrecision) return {Kind::Decimal, std::max(whole_digits + scale, 1), scale};
  return {Kind::Decimal, DataType::kMaxPrecision,
          std::max(DataType::kMaxPrecision - whole_digits, std::min(scale, least_scale))};
}

DataType decimal_result(Op op, DataType a, DataType b) {
  const int a_whole = a.precision - a.scale;
  const int b_whole = b.precision - b.scale;
  const int scale = std::max(a.scale, b.scale);
  switch (op) {
    case Op::Multiply: return bounded_decimal(a_whole + b_whole + 1, a.scale + b.scale, kLeastAdjustedScale);
    case Op::Divide:
      return bounded_decimal(a_whole + b.scale, std::max(kLeastAdjustedScale, a.scale + b.precision + 1),
                             kLeastAdjustedScale);
    case Op::Remainder:
    case Op::Pmod: return bounded_decimal(std::min(a_whole, b_whole), scale, kLeastAdjustedScale);
    default: return bounded_decimal(std::max(a_whole, b_whole) + 1, scale, kLeastAdjustedScale);
  }
}

DataType with_string(DataType other, bool ansi) {
  if (other.is_integer()) return ansi ? kLong : other;
  if (other.is_numeric()) return !ansi && other.kind == Kind::Decimal && other.scale == 0 ? other : kDouble;
  return other;
}

bool is_interval(DataType type) { return type.kind == Kind::Interval || type.kind == Kind::MonthInterval; }

[[noreturn]] void refuse(const ExprPtr& expr, const char* wanted) {
  throw TypeMismatch(
      fmt::format("{} is of type {}, where {} is needed", to_plain_string(expr), to_string(expr->type), wanted));
}

ExprPtr as_boolean(const ExprPtr& expr) {
  if (expr->type != kBoolean && expr->type.kind != Kind::Null && expr->op != Op::Function) refuse(expr, "a condition");
  return cast_to(expr, kBoolean);
}

ExprPtr as_number(const ExprPtr& expr) {
  if (expr->type.is_numeric()) return expr;
  if (!expr->type.is_string() && expr->type.kind != Kind::Null && expr->op != Op::Function) refuse(expr, "a number");
  return cast_to(expr, kDouble);
}

/// Casts the arguments that `is_member` picks to their common type, and returns it.
template <typename Test>
DataType unify(Exprs& args, bool ansi, bool strings_win, Test is_member) {
  DataType type{Kind::Null};
  for (const bool opaque : {false, true}) {
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (!is_member(i) || (args[i]->op == Op::Function) != opaque || (opaque && type.kind != Kind::Null)) continue;
      const bool has_string = type.is_string() || args[i]->type.is_string();
      type = strings_win && has_string ? kString : common_type(type, args[i]->type, ansi);
    }
  }
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (is_member(i)) args[i] = cast_to(args[i], type);
  }
  return type;
}

DataType unify_all(Exprs& args, bool ansi, bool strings_win = false) {
  return unify(args, ansi, strings_win, [](std::size_t) { return true; });
}

ExprPtr time_arithmetic(Op op, Exprs args) {
  if (op == Op::Add && !args[0]->type.is_temporal()) std::swap(args[0], args[1]);
  const DataType time = args[0]->type;
  const DataType amount = args[1]->type;
  if (!time.is_temporal() || (op != Op::Add && op != Op::Subtract))
    refuse(args[time.is_temporal() ? 0 : 1], "a number");
  if (amount.is_temporal() && op == Op::Subtract) {
    unify_all(args, true);
    return call(op, {Kind::Interval}, std::move(args));
  }
  if (time == kDate && amount.is_integer()) return call(op, kDate, {args[0], cast_to(args[1], kInt)});
  if (!is_interval(amount)) refuse(args[1], "an interval");
  const auto* micros = std::get_if<std::int64_t>(&args[1]->value);
  const bool keeps_date = amount.kind == Kind::MonthInterval || micros == nullptr || *micros % kMicrosPerDay == 0;
  const DataType result = keeps_date ? time : kTimestamp;
  return call(op, result, {cast_to(args[0], result), args[1]});
}

ExprPtr typed_arithmetic(Op op, Exprs args, bool ansi) {
  if (args[0]->type.is_string() && is_interval(args[1]->type)) args[0] = cast_to(args[0], kTimestamp);
  if (args[0]->type.is_temporal() || args[1]->type.is_temporal()) return time_arithmetic(op, std::move(args));
  for (const int i : {0, 1}) {
    const bool follows_other = args[i]->type.kind == Kind::Null || (ansi && args[i]->type.is_string());
    if (follows_other && args[1 - i]->type.is_numeric())
      args[i] = cast_to(args[i], common_type(args[i]->type, args[1 - i]->type, ansi));
  }
  for (auto& arg : args) arg = as_number(arg);
  DataType type = common_type(args[0]->type, args[1]->type, ansi);
  if (type.kind == Kind::Decimal) {
    for (auto& arg : args) arg = cast_to(arg, operand_decimal(arg));
    type = decimal_result(op, args[0]->type, args[1]->type);
    return call(op, type, std::move(args));
  }
  if (op == Op::Divide) type = kDouble;
  return call(op, type, {cast_to(args[0], type), cast_to(args[1], type)});
}

ExprPtr typed_floor(const ExprPtr& number) {
  const DataType type = number->type;
  if (type.kind == Kind::Decimal)
    return call(Op::Floor, bounded_decimal(type.precision - type.scale + std::min(type.scale, 1), 0, 0), {number});
  return call(Op::Floor, kLong, {cast_to(number, type.is_integer() ? kLong : kDouble)});
}

ExprPtr typed_total(Op op, const ExprPtr& number) {
  const DataType type = number->type;
  if (type.kind != Kind::Decimal) return call(op, op == Op::Sum && type.is_integer() ? kLong : kDouble, {number});
  const auto capped = [](int digits) { return std::min(digits, DataType::kMaxPrecision); };
  const DataType result = op == Op::Sum ? DataType{Kind::Decimal, capped(type.precision + 10), type.scale}
                                        : DataType{Kind::Decimal, capped(type.precision + 4), capped(type.scale + 4)};
  return call(op, result, {number});
}

}  // namespace

DataType common_type(DataType a, DataType b, bool ansi) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a == b || a.kind == Kind::Null) return b;
  if (a.is_string() || b.is_string()) return with_string(a.is_string() ? b : a, ansi);
  if (a.is_temporal() && b.is_temporal()) return kTimestamp;
  if (!a.is_numeric() || !b.is_numeric())
    throw TypeMismatch(fmt::format("types {} and {} do not go together", to_string(a), to_string(b)));
  if (b.kind == Kind::Float && (ansi || a.kind == Kind::Decimal)) return kDouble;
  if (b.kind != Kind::Decimal) return b;
  a = as_decimal(a);
  return bounded_decimal(std::max(a.precision - a.scale, b.precision - b.scale), std::max(a.scale, b.scale), 0);
}

ExprPtr cast_to(const ExprPtr& expr, DataType type) {
  if (expr->type == type) return expr;
  if (expr->op != Op::Function) return call(Op::Cast, type, {expr});
  auto retyped = std::make_shared<Expr>(*expr);
  retyped->type = type;
  return retyped;
}

ExprPtr checked_cast(const ExprPtr& expr, DataType type) {
  const DataType from = expr->type;
  const auto fits_date = [](DataType other) {
    return other.is_temporal() || other.is_string() || other.kind == Kind::Null;
  };
  if (expr->op != Op::Function &&
      (is_interval(from) || (from == kDate && !fits_date(type)) || (type == kDate && !fits_date(from)))) {
    throw TypeMismatch(fmt::format("type {} cannot be cast to {}", to_string(from), to_string(type)));
  }
  return cast_to(expr, type);
}

ExprPtr typed_call(Op op, Exprs args, bool ansi) {
  if (op >= Op::Add && op <= Op::Pmod) return typed_arithmetic(op, std::move(args), ansi);
  DataType type = kBoolean;
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Not:
      for (auto& arg : args) arg = as_boolean(arg);
      if (op != Op::Not) return op == Op::And ? conjunction(args) : disjunction(args);
      break;
    case Op::IsNull:
    case Op::IsNotNull: break;
    case Op::Like:
    case Op::Concat:
      for (auto& arg : args) arg = cast_to(arg, kString);
      type = op == Op::Like ? kBoolean : kString;
      break;
    case Op::Negate:
      args[0] = is_interval(args[0]->type) ? args[0] : as_number(args[0]);
      type = args[0]->type;
      break;
    case Op::Floor: return typed_floor(as_number(args[0]));
    case Op::Case:
      for (std::size_t i = 0; i + 1 < args.size(); i += 2) args[i] = as_boolean(args[i]);
      type = unify(args, ansi, !ansi, [&](std::size_t i) { return i % 2 == 1 || i + 1 == args.size(); });
      break;
    case Op::Coalesce:
    case Op::Array:
    case Op::Min:
    case Op::Max: type = unify_all(args, ansi, !ansi); break;
    case Op::Sequence:
      type = unify_all(args, ansi);
      if (!type.is_integer() && type != kDate && !(type.kind == Kind::Decimal && type.scale == 0))
        refuse(args[0], "an integer or a date");
      if (type.kind == Kind::Decimal) return typed_call(op, {cast_to(args[0], kLong), cast_to(args[1], kLong)}, ansi);
      break;
    case Op::DateTrunc: return call(op, kTimestamp, {cast_to(args[0], kString), checked_cast(args[1], kTimestamp)});
    case Op::Rand: return call(op, kDouble, {});
    case Op::MonotonicId:
    case Op::Count: type = kLong; break;
    case Op::Sum:
    case Op::Avg: return typed_total(op, as_number(args[0]));
    default: unify_all(args, ansi, op == Op::In && !ansi && !args[0]->type.is_temporal());
  }
  return call(op, type, std::move(args));
}

}  // namespace joinsim::sql
