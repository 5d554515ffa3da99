#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/random.h"
#include "core/text.h"
#include "function/cast.h"
#include "function/signature.h"

namespace joinsim {
namespace {

/// Draws types, and values at the edges of their ranges.
class Awkward {
 public:
  explicit Awkward(std::uint64_t seed) : seed_(seed) {}

  std::size_t below(std::size_t count) { return random_bits(seed_, draws_++) % count; }

  template <typename Option>
  Option one_of(std::initializer_list<Option> options) {
    return options.begin()[below(options.size())];
  }

  DataType type() {
    return *parse_type(one_of({"void",
                               "boolean",
                               "tinyint",
                               "int",
                               "int",
                               "bigint",
                               "float",
                               "double",
                               "decimal(38,0)",
                               "decimal(38,38)",
                               "decimal(5,2)",
                               "string",
                               "string",
                               "binary",
                               "date",
                               "timestamp",
                               "timestamp_ntz",
                               "interval day to second",
                               "interval year to month",
                               "array<int>",
                               "array<string>",
                               "array<double>",
                               "array<array<int>>",
                               "array<struct<a:int,b:string>>",
                               "map<string,int>",
                               "struct<a:int>"}));
  }

  Value value(const DataType& type) {
    if (type.kind == Kind::Null || below(12) == 0) return {};
    if (type.is_nested()) return nested(type);
    if (type.is_bytes()) return text();
    if (type == kBoolean) return truth(below(2) == 0);
    if (type.is_floating())
      return from_number(one_of<double>({0, -0.0, 0.5, 1, -2.5, 1e-320, 1e19, -1e38, 1.7e308, INFINITY, NAN}), type);
    const Int128 largest =
        (type.kind == Kind::Decimal ? power_of_ten(type.precision) : Int128{1} << (8 * default_size(type) - 1)) - 1;
    const auto number = one_of<Int128>({0, 1, 1, 2, 3, -1, -2, 12, 37, 100, largest, -largest});
    return type.kind == Kind::Decimal ? Value(number % (largest + 1))
                                      : static_cast<std::int64_t>(number == -largest ? number - 1 : number);
  }

 private:
  std::string text() {
    if (below(2) == 0)
      return one_of({"", "a", "year", "week", "second", "day", "UTF-8", "base64", "MO", "UTC", "Asia/Tokyo",
                     "2024-02-29", "-1", "yyyy-MM-dd", "a array<int>", "{\"a\":[1]}", "$.a[0]",
                     "http://example.org/?a=1", "QUERY"});
    std::string text;
    for (std::size_t count = below(5) + 1; count > 0; --count) {
      text += one_of(
          {"é",   "😀",  "\xC3",  "\xFF",       "\\", "%", "_", "'", "\"", " ", ",",  ":",   "$",
           ".",   "[",  "]",     "{",          "}",  "(", ")", "*", "+",  "-", "0",  "1",   "99999999999999999999",
           "a",   "d",  "s",     "f",          "y",  "M", "D", "S", "X",  "=", "%s", "%1$", "\\p",
           "\\u", "(?", "(a+)+", "{\"a\":[1]}"});
    }
    return text;
  }

  Value nested(const DataType& type) {
    std::vector<Value> items;
    const std::size_t count = type.kind == Kind::Struct ? 1 : below(type.kind == Kind::Map ? 2 : 4);
    for (std::size_t i = 0; i < count * type.fields().size(); ++i) items.push_back(value(item_type(type, i)));
    return Nested(std::move(items));
  }

  std::uint64_t seed_, draws_ = 0;
};

bool is_of_type(const Value& value, const DataType& type) {
  if (is_null(value)) return true;
  if (const auto* nested = std::get_if<Nested>(&value)) {
    bool all_are = type.is_nested() && nested->items().size() % type.fields().size() == 0;
    for (std::size_t i = 0; all_are && i < nested->items().size(); ++i)
      all_are = is_of_type(nested->items()[i], item_type(type, i));
    return all_are;
  }
  if (const auto* digits = std::get_if<Int128>(&value))
    return type.kind == Kind::Decimal && std::max(*digits, -*digits) < power_of_ten(type.precision);
  if (const auto* whole = std::get_if<std::int64_t>(&value))
    return type.has_fixed_width() && !type.is_floating() && type.kind != Kind::Decimal && fits(*whole, type);
  return std::holds_alternative<double>(value) ? type.is_floating() : type.is_bytes();
}

/// Calls the function once, as the analyser and the executor would. False if the drawn types do not suit it.
bool survives_one_call(const Function& function, std::size_t count, Awkward& draw) {
  const Clock clock{*TimeZone::named(draw.one_of({"UTC", "America/New_York"}))};
  const bool ansi = draw.below(2) == 0;
  std::vector<Value> values(count);
  std::vector<Operand> operands;
  const std::string_view before_lambda = function.signature.substr(0, function.signature.find(", ("));
  const std::size_t first_lambda =
      before_lambda == function.signature ? count : 1 + std::ranges::count(before_lambda, ' ');
  for (std::size_t i = 0; i < count; ++i) {
    const auto named = draw.below(4) > 0 ? expected_type(function, i, count) : std::nullopt;
    const DataType type = named ? *named : i > 0 && draw.below(3) == 0 ? operands[0].type : draw.type();
    values[i] = draw.value(type);
    operands.push_back({.type = type, .constant = &values[i], .is_lambda = i >= first_lambda});
  }
  std::string arguments;
  for (const Operand& operand : operands)
    arguments += " " + to_string(operand.type) + " " + quote_string(format_value(*operand.constant, operand.type));
  INFO(function.name() << arguments);
  try {
    Typing typing = typing_of(function, operands, ansi);
    const bool is_cast = function.op == Op::Cast || function.name() == "<try_cast>";
    if (is_cast && !can_cast(operands[0].type, typing.result = draw.type())) return false;
    typing.result = in_zone(typing.result, clock.zone);
    const std::size_t rows = draw.below(4);
    for (std::size_t i = 0; i < count; ++i) {
      const DataType& type = typing.operands[i] = in_zone(typing.operands[i], clock.zone);
      values[i] = cast_value(values[i], operands[i].type, type, false);
      if (function.nulls != Nulls::Seen && is_null(values[i])) return false;
      if (function.kind != FunctionKind::Aggregate) continue;
      std::vector<Value> group(rows, values[i]);
      for (Value& member : group) {
        if (Value other = draw.value(type); !is_null(other)) member = std::move(other);
      }
      values[i] = Nested(std::move(group));
    }
    if (first_lambda < count && is_null(values[0])) return false;
    const ApplyLambda lambdas = [&](std::size_t i, auto) { return draw.value(typing.operands[i]); };
    const Value result = function.evaluate({values, typing.operands, typing.result, clock, ansi, {}, &lambdas});
    CHECK(is_of_type(result, typing.result));
  } catch (const TypeMismatch&) {
    return false;
  } catch (const InputError&) {
    return true;
  } catch (const std::exception& fault) {
    FAIL_CHECK(std::string(fault.what()));
  }
  return true;
}

}  // namespace

// JOINSIM_AWKWARD_CALLS asks for more calls than the few that keep the test quick.
TEST_CASE("on awkward arguments every evaluator gives a value of its type, or an input error") {
  const char* const asked = std::getenv("JOINSIM_AWKWARD_CALLS");
  const int wanted = asked != nullptr ? std::atoi(asked) : 40;
  for (const Function* function : all_functions()) {
    if (function->evaluate == nullptr || function->op == Op::InSet)
      continue;  // The optimiser makes that one's arguments.
    std::vector<std::size_t> counts;
    for (std::size_t count = 0; count < 8 && counts.size() < 5; ++count) {
      if (takes_count(*function, count)) counts.push_back(count);
    }
    Awkward draw(function->signature.size() + function->names.size());
    int calls = 0;
    for (int attempt = 0; calls < wanted && attempt < 20 * wanted; ++attempt)
      calls += survives_one_call(*function, counts[draw.below(counts.size())], draw) ? 1 : 0;
    CHECK_MESSAGE((calls > 0 || function->op == Op::Field), function->name());
  }
}

}  // namespace joinsim
