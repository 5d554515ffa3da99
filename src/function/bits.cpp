#include <algorithm>
#include <bit>
#include <numeric>

#include "function/entries.h"
#include "function/faults.h"

// Functions of the bits of integers.
namespace joinsim::entries {
namespace {

/// The type that holds the first `kCount` operands. Their signature says bigint, for a column of no stated type.
template <std::size_t kCount>
void keep_integer_type(std::span<const Operand> operands, Typing& typing, bool ansi) {
  DataType type = kVoid;
  for (const Operand& operand : operands.first(kCount))
    type = common_type(type, operand.is_untyped ? kLong : operand.type, ansi);
  if (type.kind == Kind::Null || type.is_string()) type = kInt;
  if (!type.is_integer()) throw TypeMismatch(operands[0].type.is_integer() ? kCount - 1 : 0, "an integer");
  std::fill_n(typing.operands.begin(), kCount, type);
  if (typing.result == kLong) typing.result = type;
}

void type_shift(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  typing.result = typing.operands[0] = operands[0].type == kLong ? kLong : kInt;
}

template <typename Combine>
Value bitwise(const Invocation& call) {
  return Combine()(call.whole(0), call.whole(1));
}

template <typename Combine>
Value bitwise_of_group(const Invocation& call) {
  Value result;
  for (const Value& value : call.items(0))
    result = is_null(result) ? value : Combine()(std::get<std::int64_t>(result), std::get<std::int64_t>(value));
  return result;
}

int bit_width(const Invocation& call) { return 8 * default_size(call.types[0]); }

/// Java uses only the low bits of the distance.
int shift_distance(const Invocation& call) { return static_cast<int>(call.whole(1) & (bit_width(call) - 1)); }

std::uint64_t unsigned_bits(const Invocation& call) { return call.whole(0) & (UINT64_MAX >> (64 - bit_width(call))); }

Value shifted_left(const Invocation& call) {
  return checked_integer(unsigned_bits(call) << shift_distance(call), call.result, false);
}
Value shifted_right(const Invocation& call) { return call.whole(0) >> shift_distance(call); }
Value shifted_unsigned(const Invocation& call) {
  return checked_integer(unsigned_bits(call) >> shift_distance(call), call.result, false);
}

std::int64_t bits_set(std::int64_t number) { return std::popcount(static_cast<std::uint64_t>(number)); }

Value one_bit(const Invocation& call) {
  if (call.whole(1) < 0 || call.whole(1) >= bit_width(call))
    fail_evaluation("INVALID_PARAMETER_VALUE", "there is no bit " + std::to_string(call.whole(1)));
  return call.whole(0) >> call.whole(1) & 1;
}

constexpr Function bit_operator(std::string_view symbol, Evaluate evaluate) {
  return scalar(symbol, "bigint, bigint -> bigint", evaluate).typed_by(keep_integer_type<2>).infix();
}
constexpr Function bit_shift(std::string_view names, Evaluate evaluate) {
  return scalar(names, "bigint, int -> bigint", evaluate).typed_by(type_shift);
}
constexpr Function bit_aggregate(std::string_view name, Evaluate evaluate) {
  return aggregate(name, "bigint -> bigint", evaluate).typed_by(keep_integer_type<1>);
}

constexpr std::array kBitEntries{
    bit_operator("&", bitwise<std::bit_and<>>),
    bit_operator("|", bitwise<std::bit_or<>>),
    bit_operator("^", bitwise<std::bit_xor<>>),
    scalar("~", "bigint -> bigint", [](const Invocation& call) -> Value { return ~call.whole(0); })
        .typed_by(keep_integer_type<1>)
        .one_to_one(),
    bit_shift("shiftleft <<", shifted_left),
    bit_shift("shiftright >>", shifted_right),
    bit_shift("shiftrightunsigned >>>", shifted_unsigned),
    scalar("bit_count", "bigint -> int | boolean -> int", plain<bits_set>),
    scalar("bit_get getbit", "bigint, int -> tinyint", one_bit).typed_by(keep_integer_type<1>),
    bit_aggregate("bit_and", bitwise_of_group<std::bit_and<>>).blind_to_duplicates(),
    bit_aggregate("bit_or", bitwise_of_group<std::bit_or<>>).blind_to_duplicates(),
    bit_aggregate("bit_xor", bitwise_of_group<std::bit_xor<>>),
};

}  // namespace

std::span<const Function> bits() { return kBitEntries; }

}  // namespace joinsim::entries
