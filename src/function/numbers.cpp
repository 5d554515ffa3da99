#include <algorithm>
#include <cmath>

#include "core/murmur3.h"
#include "function/cast.h"
#include "function/coercion.h"
#include "function/entries.h"

// Mathematical functions.
namespace joinsim::entries {
namespace {

void type_floor(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  DataType& type = typing.operands[0];
  if (type.kind == Kind::Decimal) {
    typing.result = bounded_decimal(type.precision - type.scale + std::min(type.scale, 1), 0);
  } else {
    type = type.is_integer() ? kLong : kDouble;
  }
}

Value floored(const Invocation& call) {
  if (const auto* number = std::get_if<double>(&call[0])) return cast_value(std::floor(*number), kDouble, kLong, false);
  const auto* digits = std::get_if<Int128>(&call[0]);
  if (digits == nullptr) return call[0];
  const Int128 unit = power_of_ten(call.types[0].scale);
  return *digits / unit - (*digits % unit < 0 ? 1 : 0);
}

Value murmur3_hash(const Invocation& call) {
  std::int32_t hash = murmur3::kSeed;
  for (std::size_t i = 0; i < call.size(); ++i) hash = murmur3::hash(call[i], call.types[i], hash);
  return std::int64_t{hash};
}

constexpr std::array kNumberEntries{
    scalar("floor", "number -> bigint", floored).typed_by(type_floor),
    scalar("hash", "any, any... -> int", murmur3_hash).sees_nulls().one_to_one().known_as(Op::Hash),
    scalar("rand random", "bigint? -> double",
           [](const Invocation& call) -> Value { return static_cast<double>(call.chance.bits >> 11) * 0x1p-53; })
        .sees_nulls()
        .random()
        .known_as(Op::Rand),
    scalar("monotonically_increasing_id", "-> bigint",
           [](const Invocation& call) -> Value { return static_cast<std::int64_t>(call.chance.row); })
        .random()
        .known_as(Op::MonotonicId),
};

}  // namespace

std::span<const Function> numbers() { return kNumberEntries; }

}  // namespace joinsim::entries
