#include <algorithm>

#include "function/coercion.h"
#include "function/entries.h"

// The executor and the profile have their own ways with count, sum, min, max and avg, so those need no evaluator.
namespace joinsim::entries {
namespace {

using Holds = AggregateState::Holds;

DataType with_more_digits(const DataType& decimal, int digits, int places) {
  return {Kind::Decimal, std::min(decimal.precision + digits, DataType::kMaxPrecision),
          std::min(decimal.scale + places, DataType::kMaxPrecision)};
}

void type_sum(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  const DataType& type = typing.operands[0];
  typing.result = type.kind == Kind::Decimal ? with_more_digits(type, 10, 0) : type.is_integer() ? kLong : kDouble;
}

void type_average(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  const DataType& type = typing.operands[0];
  typing.result = type.kind == Kind::Decimal ? with_more_digits(type, 4, 4) : kDouble;
}

constexpr std::array kAggregateEntries{
    aggregate("count", "any... -> bigint").known_as(Op::Count),
    aggregate("sum", "number").typed_by(type_sum).known_as(Op::Sum),
    aggregate("avg mean", "number").typed_by(type_average).keeps({.bytes = 16}).known_as(Op::Avg),
    aggregate("min", "T -> T").blind_to_duplicates().known_as(Op::Min),
    aggregate("max", "T -> T").blind_to_duplicates().known_as(Op::Max),
    aggregate("collect_list array_agg", "T -> array<T>", [](const Invocation& call) { return call[0]; })
        .keeps({Holds::EveryValue}),
};

}  // namespace

std::span<const Function> aggregates() { return kAggregateEntries; }

}  // namespace joinsim::entries
