#include <algorithm>

#include "function/cast.h"
#include "function/entries.h"

// The executor and the profile have their own ways with count, sum, min, max and avg, so those need no evaluator.
namespace joinsim::entries {
namespace {

DataType with_more_digits(const DataType& decimal, int digits, int places) {
  return {Kind::Decimal, std::min(decimal.precision + digits, DataType::kMaxPrecision),
          std::min(decimal.scale + places, DataType::kMaxPrecision)};
}

/// A timestamp counts as its seconds.
const DataType& summed_type(std::span<const Operand> operands, Typing& typing) {
  if (operands[0].type == kTimestamp) typing.operands[0] = kDouble;
  if (typing.operands[0].is_temporal()) throw TypeMismatch(0, "a number");
  return typing.operands[0];
}

void type_sum(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const DataType& type = summed_type(operands, typing);
  if (!type.is_interval())
    typing.result = type.kind == Kind::Decimal ? with_more_digits(type, 10, 0) : type.is_integer() ? kLong : kDouble;
}

void type_average(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const DataType& type = summed_type(operands, typing);
  if (!type.is_interval()) typing.result = type.kind == Kind::Decimal ? with_more_digits(type, 4, 4) : kDouble;
}

/// NULL for an empty group.
Value sum_of_group(const Invocation& call, const DataType& type) {
  const std::array types{type, type};
  std::array<Value, 2> operands;
  for (const Value& value : call.items(0)) {
    operands[1] = cast_value(value, call.types[0], type, true);
    operands[0] =
        is_null(operands[0]) ? operands[1] : function_of(Op::Add).evaluate({operands, types, type, call.clock});
  }
  return operands[0];
}

Value checked_sum(const Invocation& call) { return sum_of_group(call, call.result); }

Value checked_average(const Invocation& call) {
  if (call.items(0).empty()) return {};
  const bool is_decimal = call.result.kind == Kind::Decimal;
  const std::array types{is_decimal ? with_more_digits(call.types[0], 10, 0) : call.result,
                         is_decimal ? as_decimal(kLong) : kDouble};
  const std::array operands{sum_of_group(call, types[0]), cast_value(count_of(call.items(0)), kLong, types[1], true)};
  return function_of(Op::Divide).evaluate({operands, types, call.result, call.clock});
}

/// A second argument that is true skips NULLs.
template <bool kLast>
Value value_at_end(const Invocation& call) {
  const std::vector<Value>& values = call.items(0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[kLast ? values.size() - 1 - i : i];
    if (!is_null(value) || call.size() == 1 || !is_true(call.items(1)[0])) return value;
  }
  return {};
}

/// Of the rows that tie, the last wins.
template <int kSign>
Value value_at_extreme(const Invocation& call) {
  const Value best = extreme_of(call.items(1), kSign);
  for (std::size_t i = call.items(1).size(); !is_null(best) && i-- > 0;) {
    if (same_value(call.items(1)[i], best)) return call.items(0)[i];
  }
  return {};
}

std::int64_t count_true(const std::vector<Value>& values) { return std::ranges::count_if(values, is_true); }

constexpr std::string_view kSummed =
    "number | timestamp |  interval day to second -> #1 | interval year to month -> #1";
constexpr std::string_view kAveraged =
    "number | timestamp | interval day to second -> interval day to second | "
    " interval year to month -> interval year to month";

constexpr std::array kAggregateEntries{
    aggregate("count", "any... -> bigint").known_as(Op::Count),
    aggregate("sum", kSummed).typed_by(type_sum).known_as(Op::Sum),
    aggregate("avg mean", kAveraged).typed_by(type_average).keeps({.bytes = 16}).known_as(Op::Avg),
    aggregate("min", "T -> T").blind_to_duplicates().known_as(Op::Min),
    aggregate("max", "T -> T").blind_to_duplicates().known_as(Op::Max),
    aggregate("try_sum", kSummed, or_null<checked_sum>).typed_by(type_sum).keeps({.bytes = 16}),
    aggregate("try_avg", kAveraged, or_null<checked_average>).typed_by(type_average).keeps({.bytes = 16}),
    aggregate("count_if", "boolean -> bigint", plain<count_true>),
    aggregate("bool_and every", "boolean -> boolean",
              [](const Invocation& call) { return extreme_of(call.items(0), -1); })
        .blind_to_duplicates(),
    aggregate("bool_or any some", "boolean -> boolean",
              [](const Invocation& call) { return extreme_of(call.items(0), 1); })
        .blind_to_duplicates(),
    aggregate("first first_value", "T, boolean? -> T", value_at_end<false>)
        .sees_nulls()
        .keeps({.bytes = 16})
        .blind_to_duplicates(),
    aggregate("last last_value", "T, boolean? -> T", value_at_end<true>)
        .sees_nulls()
        .keeps({.bytes = 16})
        .blind_to_duplicates(),
    aggregate("any_value", "T, boolean? -> T", value_at_end<false>).sees_nulls().keeps({.bytes = 16}),
    aggregate("max_by", "T, any -> T", value_at_extreme<1>).sees_nulls().keeps({.bytes = 16}),
    aggregate("min_by", "T, any -> T", value_at_extreme<-1>).sees_nulls().keeps({.bytes = 16}),
    aggregate("grouping", "any -> tinyint").sees_nulls().keeps({.bytes = 0}),
    aggregate("grouping_id", "any... -> bigint").sees_nulls().keeps({.bytes = 0}),
};

}  // namespace

std::span<const Function> aggregates() { return kAggregateEntries; }

}  // namespace joinsim::entries
