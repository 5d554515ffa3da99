#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "core/interval.h"
#include "function/coercion.h"
#include "function/entries.h"
#include "function/faults.h"

// The arithmetic operators. Their operands have one type, except that decimals keep their own scales, a date or a
// timestamp takes days or an interval, and an interval is multiplied or divided by a double.
namespace joinsim::entries {
namespace {

constexpr int kLeastAdjustedScale = 6;  // DecimalType.MINIMUM_ADJUSTED_SCALE

constexpr bool is_additive(Op op) { return op == Op::Add || op == Op::Subtract; }

/// An integer literal, other than a tinyint, needs only as many digits as it has.
DataType operand_decimal(const Operand& operand, const DataType& type) {
  if (operand.constant == nullptr || is_null(*operand.constant) || !operand.type.is_integer() ||
      operand.type.kind == Kind::Byte)
    return as_decimal(type);
  const std::string digits = format_value(*operand.constant, operand.type);
  return {Kind::Decimal, static_cast<int>(digits.size()) - (digits[0] == '-' ? 1 : 0), 0};
}

DataType decimal_result(Op op, const DataType& a, const DataType& b) {
  const int a_whole = a.precision - a.scale;
  const int b_whole = b.precision - b.scale;
  const int scale = std::max(a.scale, b.scale);
  if (is_additive(op)) return bounded_decimal(std::max(a_whole, b_whole) + 1, scale, kLeastAdjustedScale);
  if (op == Op::Multiply) return bounded_decimal(a_whole + b_whole + 1, a.scale + b.scale, kLeastAdjustedScale);
  if (op != Op::Divide) return bounded_decimal(std::min(a_whole, b_whole), scale, kLeastAdjustedScale);
  return bounded_decimal(a_whole + b.scale, std::max(kLeastAdjustedScale, a.scale + b.precision + 1),
                         kLeastAdjustedScale);
}

void type_time_arithmetic(Op op, Typing& typing) {
  if (op == Op::Subtract && typing.operands[0].is_string()) typing.operands[0] = typing.operands[1];
  const std::size_t at = op == Op::Add && !typing.operands[0].is_temporal() ? 1 : 0;
  DataType& time = typing.operands[at];
  DataType& amount = typing.operands[1 - at];
  if (!time.is_temporal() || !is_additive(op)) throw TypeMismatch(time.is_temporal() ? at : 1 - at, "a number");
  if (amount.kind == Kind::Null) amount = op == Op::Add ? kDayToSecond : time;
  if (op == Op::Subtract && (amount.is_temporal() || amount.is_string())) {
    time = amount = common_type(time, amount, true);
    typing.result = time == kDate ? *interval_type(TimeUnit::Day, TimeUnit::Day) : kDayToSecond;
    return;
  }
  if (time == kDate && amount.is_integer()) {
    amount = kInt;
  } else if (!amount.is_interval()) {
    throw TypeMismatch(1 - at, "an interval");
  } else if (time == kDate && amount.kind == Kind::Interval && amount.last_unit != TimeUnit::Day) {
    time = kTimestamp;
  }
  typing.result = time;
}

void type_interval_arithmetic(Op op, std::span<const Operand> operands, Typing& typing) {
  const std::size_t at = typing.operands[0].is_interval() ? 0 : 1;
  if (is_additive(op)) {
    typing.result = typing.operands[0] = typing.operands[1] = common_type(typing.operands[0], typing.operands[1], true);
    return;
  }
  if (op != Op::Multiply && (op != Op::Divide || at != 0)) throw TypeMismatch(at, "a number");
  as_number(operands, 1 - at);
  typing.operands[1 - at] = kDouble;
  typing.result = typing.operands[at].kind == Kind::Interval ? kDayToSecond : kYearToMonth;
}

template <Op kOp>
void type_arithmetic(std::span<const Operand> operands, Typing& typing, bool ansi) {
  std::vector<DataType>& types = typing.operands;
  if (is_additive(kOp) && (types[0].is_string() || operands[0].is_untyped) && !types[0].is_temporal() &&
      types[1].is_interval())
    types[0] = kTimestamp;
  if (types[0].is_temporal() || types[1].is_temporal()) return type_time_arithmetic(kOp, typing);
  if (types[0].is_interval() || types[1].is_interval()) return type_interval_arithmetic(kOp, operands, typing);
  for (const int i : {0, 1}) {
    const bool follows_other = types[i].kind == Kind::Null || (ansi && types[i].is_string());
    const DataType& other = operands[1 - i].type;
    types[i] = follows_other && other.is_numeric() ? common_type(types[i], other, ansi) : as_number(operands, i);
  }
  typing.result = common_type(types[0], types[1], ansi);
  if (typing.result.kind == Kind::Decimal) {
    for (const int i : {0, 1}) types[i] = operand_decimal(operands[i], types[i]);
    typing.result = decimal_result(kOp, types[0], types[1]);
    return;
  }
  if (kOp == Op::Divide) typing.result = kDouble;
  types[0] = types[1] = typing.result;
}

template <Op kOp, typename Number>
Number combine(const Number& a, const Number& b) {
  const auto remainder = [&](const Number& x) -> Number {
    if constexpr (std::is_floating_point_v<Number>) {
      return std::fmod(x, b);
    } else {
      return x % b;
    }
  };
  if (kOp == Op::Add) return a + b;
  if (kOp == Op::Subtract) return a - b;
  if (kOp == Op::Multiply) return a * b;
  if (kOp == Op::Divide) return a / b;
  return kOp == Op::Pmod && remainder(a) < 0 ? remainder(remainder(a) + b) : remainder(a);
}

template <Op kOp>
Value combine_decimals(const Invocation& call) {
  using Wide = boost::multiprecision::int512_t;
  const auto shifted = [](Wide digits, int places) {
    while (places-- > 0) digits *= 10;
    return digits;
  };
  const Wide left = std::get<Int128>(call[0]), right = std::get<Int128>(call[1]);
  const int left_scale = call.types[0].scale, right_scale = call.types[1].scale;
  int scale = std::max(left_scale, right_scale);
  Wide result;
  if (kOp == Op::Multiply) {
    scale = left_scale + right_scale;
    result = left * right;
  } else if (kOp == Op::Divide) {
    scale = call.result.scale + 1;
    result = shifted(left, scale + right_scale) / shifted(right, left_scale);
  } else {
    result = combine<kOp>(shifted(left, scale - left_scale), shifted(right, scale - right_scale));
  }
  const Wide unit = shifted(1, scale - call.result.scale);
  const Wide size = shifted((abs(result) + unit / 2) / unit, call.result.scale - scale);
  if (size >= shifted(1, call.result.precision)) return checked_decimal(std::nullopt, call.result, call.ansi);
  return result < 0 ? -size.convert_to<Int128>() : size.convert_to<Int128>();
}

/// Months and whole days move the wall clock. What is left of an interval moves the instant.
Value shift_time(const Invocation& call, int sign) {
  const std::size_t at = call.types[0].is_temporal() ? 0 : 1;
  const std::int64_t time = call.whole(at);
  const Int128 step = sign * Int128{call.whole(1 - at)};
  const Kind unit = call.types[1 - at].kind;
  const auto checked = [&](Int128 moved) {
    return checked_integer(moved, call.result, call.ansi, "DATETIME_OVERFLOW");
  };
  if (call.result == kDate) {
    if (unit == Kind::MonthInterval)
      return checked_integer(add_months(time, static_cast<std::int64_t>(step)), kDate, true);
    return checked(time + (unit == Kind::Interval ? step / kMicrosPerDay : step));
  }
  const TimeZone& zone = call.types[at].zone();
  const std::int64_t local = zone.to_local(time);
  const bool in_months = unit == Kind::MonthInterval;
  const Int128 days =
      in_months ? add_months(day_of(local), static_cast<std::int64_t>(step)) - day_of(local) : step / kMicrosPerDay;
  const std::int64_t moved =
      days == 0 ? time : zone.to_instant(std::get<std::int64_t>(checked(local + days * kMicrosPerDay)));
  return checked(moved + (in_months ? 0 : step % kMicrosPerDay));
}

/// Spark subtracts timestamps on the wall clock, so the day on which the clocks change has 24 hours too.
Value time_between(const Invocation& call) {
  const auto local = [&](std::size_t i) {
    return call.types[i] == kDate ? Int128{call.whole(i)} * kMicrosPerDay
                                  : call.types[i].zone().to_local(call.whole(i));
  };
  return checked_integer(local(0) - local(1), call.result, true);
}

template <Op kOp>
Value combine_intervals(const Invocation& call) {
  if (call.types[0].is_temporal()) return time_between(call);
  if (is_additive(kOp)) return checked_integer(combine<kOp, Int128>(call.whole(0), call.whole(1)), call.result, true);
  const std::size_t at = call.types[0].is_interval() ? 0 : 1;
  const auto amount = std::round(combine<kOp, long double>(call.whole(at), call.real(1 - at)));
  return checked_integer(std::abs(amount) < 1e30L ? static_cast<Int128>(amount) : Int128{1} << 64, call.result, true);
}

template <Op kOp>
Value calculate(const Invocation& call) {
  const bool divides = !is_additive(kOp) && kOp != Op::Multiply;
  if (divides && to_number(call[1], call.types[1]) == 0) {
    if (call.result.is_interval()) fail_evaluation("INTERVAL_DIVIDED_BY_ZERO", "a divisor is zero");
    return fault(call.ansi, kOp == Op::Divide ? "DIVIDE_BY_ZERO" : "REMAINDER_BY_ZERO", "a divisor is zero");
  }
  if (call.result.is_floating()) return from_number(combine<kOp>(call.real(0), call.real(1)), call.result);
  if (call.result.kind == Kind::Decimal) return combine_decimals<kOp>(call);
  if (call.result.is_temporal()) return shift_time(call, kOp == Op::Add ? 1 : -1);
  if (call.result.is_interval()) return combine_intervals<kOp>(call);
  const bool is_small = is_narrower(call.result, kInt);
  if (const Int128 rest = kOp == Op::Pmod ? Int128{call.whole(0)} % call.whole(1) : 0; rest < 0 && !is_small) {
    // Java's sum may wrap before the second remainder is taken.
    return static_cast<std::int64_t>(
        Int128{std::get<std::int64_t>(checked_integer(rest + call.whole(1), call.result, false))} % call.whole(1));
  }
  return checked_integer(combine<kOp, Int128>(call.whole(0), call.whole(1)), call.result, call.ansi,
                         is_small ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW");
}

Value negated(const Invocation& call) {
  if (const auto* number = std::get_if<double>(&call[0])) return -*number;
  if (const auto* digits = std::get_if<Int128>(&call[0])) return -*digits;
  return checked_integer(-Int128{call.whole(0)}, call.result, call.ansi);
}

template <Op kOp>
constexpr Function calculation(std::string_view names) {
  return scalar(names, "any, any", calculate<kOp>).typed_by(type_arithmetic<kOp>).known_as(kOp);
}

constexpr std::array kArithmeticEntries{
    calculation<Op::Add>("+").infix(),
    calculation<Op::Subtract>("-").infix(),
    calculation<Op::Multiply>("*").infix(),
    calculation<Op::Divide>("/").infix(),
    calculation<Op::Remainder>("% mod").infix(),
    calculation<Op::Pmod>("pmod"),
    scalar("negative", "number -> #1 | interval day to second -> #1 | interval year to month -> #1", negated)
        .known_as(Op::Negate),
};

}  // namespace

std::span<const Function> arithmetic() { return kArithmeticEntries; }

}  // namespace joinsim::entries
