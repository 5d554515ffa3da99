#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <numbers>

#include "function/entries.h"
#include "function/faults.h"

// Mathematical functions.
namespace joinsim::entries {
namespace {

template <double (*kFunction)(double)>
Value of_real(const Invocation& call) {
  return kFunction(call.real(0));
}

template <double (*kFunction)(double)>
Value reciprocal(const Invocation& call) {
  return 1 / kFunction(call.real(0));
}

template <double (*kFunction)(double), int kLimit = 0>
Value logarithm(const Invocation& call) {
  return call.real(0) <= kLimit ? Value() : kFunction(call.real(0));
}

Value logarithm_in_base(const Invocation& call) {
  if (call.size() == 1) return logarithm<std::log>(call);
  return call.real(0) <= 0 || call.real(1) <= 0 ? Value() : std::log(call.real(1)) / std::log(call.real(0));
}

// Spark composes these four of other functions, which shows in the last digit.
double binary_log(double x) { return std::log(x) / std::numbers::ln2; }
double area_sinh(double x) { return std::isinf(x) ? x : std::log(x + std::sqrt(x * x + 1)); }
double area_cosh(double x) { return std::log(x + std::sqrt(x * x - 1)); }
double area_tanh(double x) { return (std::log1p(x) - std::log1p(-x)) / 2; }

double raised(double base, double exponent) {
  return std::abs(base) == 1 && !std::isfinite(exponent) ? NAN : std::pow(base, exponent);
}
double angle_of(double y, double x) { return std::atan2(y + 0.0, x + 0.0); }
double hypotenuse(double x, double y) { return std::hypot(x, y); }
double in_degrees(double angle) { return angle * (180 / std::numbers::pi); }
double in_radians(double angle) { return angle * (std::numbers::pi / 180); }

Value sign_of(const Invocation& call) {
  const double number = to_number(call[0], call.types[0]);
  return number > 0 ? 1 : number < 0 ? -1 : number;
}

Value absolute(const Invocation& call) {
  if (const auto* number = std::get_if<double>(&call[0])) return std::abs(*number);
  return to_number(call[0], call.types[0]) < 0 ? function_of(Op::Negate).evaluate(call) : call[0];
}

Value factorial_of(std::int64_t number) {
  constexpr std::int64_t kLargest = 20;
  if (number < 0 || number > kLargest) return {};
  std::int64_t product = 1;
  while (number > 1) product *= number--;
  return product;
}

Value bucket_number(const Invocation& call) {
  const auto at = [&](std::size_t i) {
    return call.types[i].is_interval() ? static_cast<double>(call.whole(i)) : call.real(i);
  };
  const double value = at(0), first = at(1), last = at(2);
  const std::int64_t buckets = call.whole(3);
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || first == last || !std::isfinite(first) ||
      !std::isfinite(last))
    return {};
  if (first < last ? value < first : value > first) return std::int64_t{0};
  if (first < last ? value >= last : value <= last) return buckets + 1;
  const double place = std::floor(static_cast<double>(buckets) * (value - first) / (last - first));
  return std::get<std::int64_t>(from_number(place, kLong)) + 1;
}

void type_quotient(std::span<const Operand> operands, Typing& typing, bool ansi) {
  std::vector<DataType>& types = typing.operands;
  if (types[0].is_interval() && types[0].kind == types[1].kind) return;
  const bool is_decimal = types[0].kind == Kind::Decimal || types[1].kind == Kind::Decimal;
  for (const std::size_t i : {0, 1}) {
    const bool is_open = types[i].kind == Kind::Null || operands[i].is_untyped || (ansi && types[i].is_string());
    if (!is_open && !types[i].is_integer() && types[i].kind != Kind::Decimal)
      throw TypeMismatch(i, "an integer or a decimal");
    if (types[i].kind != Kind::Decimal) types[i] = is_decimal ? as_decimal(kLong) : kLong;
  }
}

Value whole_quotient(const Invocation& call) {
  if (to_number(call[1], call.types[1]) == 0) return fault(call.ansi, "DIVIDE_BY_ZERO", "a divisor is zero");
  if (call.types[0].kind != Kind::Decimal)
    return checked_integer(Int128{call.whole(0)} / call.whole(1), kLong, call.ansi);
  using Wide = boost::multiprecision::int512_t;
  const auto scaled = [&](std::size_t i) -> Wide {
    return Wide(std::get<Int128>(call[i])) * Wide(power_of_ten(call.types[1 - i].scale));
  };
  const Wide quotient = scaled(0) / scaled(1);
  if (abs(quotient) > Wide(INT64_MAX)) throw Unmatched("a quotient of decimals that does not fit bigint");
  return static_cast<std::int64_t>(quotient.convert_to<Int128>());
}

template <Op kOp>
Value operator_result(const Invocation& call) {
  return function_of(kOp).evaluate(call);
}

template <Op kOp>
constexpr Function tried(std::string_view name) {
  return scalar(name, "any, any", or_null<operator_result<kOp>>)
      .typed_by([](std::span<const Operand> operands, Typing& typing, bool ansi) {
        function_of(kOp).type_rule(operands, typing, ansi);
      });
}

bool is_nan(const Value& value) { return !is_null(value) && std::isnan(std::get<double>(value)); }

void type_nanvl(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands[0].type.kind == Kind::Float && operands[1].type.kind == Kind::Float)
    typing.result = typing.operands[0] = typing.operands[1] = operands[0].type;
}

/// The zero that these put in, or compare with, is an int.
void type_with_zero(std::span<const Operand> operands, Typing& typing, bool ansi) {
  typing.result = typing.operands[0] = wider_type(operands[0].is_untyped ? kDouble : operands[0].type, kInt, ansi);
}

Value null_for_zero(const Invocation& call) {
  if (call.types[0].is_string()) throw Unmatched("nullifzero() of text");
  return to_number(call[0], call.types[0]) == 0 ? Value() : call[0];
}

constexpr Function real_function(std::string_view names, Evaluate evaluate) {
  return scalar(names, "double -> double", evaluate);
}

constexpr std::string_view kSigned = "number -> #1 | interval day to second -> #1 | interval year to month -> #1";

constexpr std::array kNumberEntries{
    scalar("abs", kSigned, absolute),
    scalar("positive", kSigned, first_argument).hides_null_rule().one_to_one(),
    scalar("sign signum", "double -> double | interval day to second -> double | interval year to month -> double",
           sign_of),
    scalar("div", "any, any -> bigint", whole_quotient).typed_by(type_quotient).infix(),
    tried<Op::Add>("try_add"),
    tried<Op::Subtract>("try_subtract"),
    tried<Op::Multiply>("try_multiply"),
    tried<Op::Divide>("try_divide"),
    tried<Op::Remainder>("try_mod"),
    scalar("greatest", "T, T, T... -> T", [](const Invocation& call) { return extreme_of(call.values, 1); })
        .sees_nulls(),
    scalar("least", "T, T, T... -> T", [](const Invocation& call) { return extreme_of(call.values, -1); }).sees_nulls(),
    scalar("isnan", "double -> boolean", [](const Invocation& call) { return truth(is_nan(call[0])); }).sees_nulls(),
    scalar("nanvl", "double, double -> double", [](const Invocation& call) { return call[is_nan(call[0]) ? 1 : 0]; })
        .typed_by(type_nanvl)
        .sees_nulls(),
    scalar("zeroifnull", "any",
           [](const Invocation& call) { return is_null(call[0]) ? from_number(0, call.result) : call[0]; })
        .typed_by(type_with_zero)
        .sees_nulls(),
    scalar("nullifzero", "number -> #1 | string -> string", null_for_zero).hides_null_rule(),
    scalar("factorial", "int -> bigint", plain<factorial_of>),
    scalar("width_bucket",
           "double, double, double, bigint -> bigint | "
           "interval day to second, interval day to second, interval day to second, bigint -> bigint | "
           "interval year to month, interval year to month, interval year to month, bigint -> bigint",
           bucket_number),
    scalar("e", "-> double", [](const Invocation&) -> Value { return std::numbers::e; }),
    scalar("pi", "-> double", [](const Invocation&) -> Value { return std::numbers::pi; }),
    scalar("pow power", "double, double -> double", plain<raised>),
    scalar("hypot", "double, double -> double", plain<hypotenuse>),
    scalar("atan2", "double, double -> double", plain<angle_of>),
    scalar("log", "double, double? -> double", logarithm_in_base),
    real_function("ln", logarithm<std::log>),
    real_function("log10", logarithm<std::log10>),
    real_function("log2", logarithm<binary_log>),
    real_function("log1p", logarithm<std::log1p, -1>),
    real_function("exp", of_real<std::exp>),
    real_function("expm1", of_real<std::expm1>),
    real_function("sqrt", of_real<std::sqrt>),
    real_function("cbrt",
                  [](const Invocation& call) -> Value {
                    return static_cast<double>(std::cbrt(static_cast<long double>(call.real(0))));
                  }),
    real_function("degrees", of_real<in_degrees>),
    real_function("radians", of_real<in_radians>),
    real_function("sin", of_real<std::sin>),
    real_function("cos", of_real<std::cos>),
    real_function("tan", of_real<std::tan>),
    real_function("csc", reciprocal<std::sin>),
    real_function("sec", reciprocal<std::cos>),
    real_function("cot", reciprocal<std::tan>),
    real_function("asin", of_real<std::asin>),
    real_function("acos", of_real<std::acos>),
    real_function("atan", of_real<std::atan>),
    real_function("sinh", of_real<std::sinh>),
    real_function("cosh", of_real<std::cosh>),
    real_function("tanh", of_real<std::tanh>),
    real_function("asinh", of_real<area_sinh>),
    real_function("acosh", of_real<area_cosh>),
    real_function("atanh", of_real<area_tanh>),
};

}  // namespace

std::span<const Function> numbers() { return kNumberEntries; }

}  // namespace joinsim::entries
