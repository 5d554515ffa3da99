#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.h"
#include "core/text.h"
#include "function/cast.h"
#include "function/entries.h"
#include "function/faults.h"

// Functions of chance, of the session and of the running task. The random ones draw as Spark's do, but other numbers.
namespace joinsim::entries {
namespace {

double drawn_unit(const Invocation& call) { return static_cast<double>(call.chance.bits >> 11) * 0x1p-53; }

/// Box and Muller's method.
Value drawn_normal(const Invocation& call) {
  return std::sqrt(-2 * std::log(1 - drawn_unit(call))) *
         std::cos(2 * std::numbers::pi * random_unit(call.chance.bits, 0));
}

void type_uniform(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  typing.result = is_narrower(typing.operands[0], typing.operands[1]) ? typing.operands[1] : typing.operands[0];
  typing.operands[0] = typing.operands[1] = kDouble;
}

Value drawn_between(const Invocation& call) {
  return cast_value(call.real(0) + (call.real(1) - call.real(0)) * drawn_unit(call), kDouble, call.result, call.ansi);
}

Value drawn_uuid(const Invocation& call) {
  const std::uint64_t high = call.chance.bits, low = scramble(high);
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                     low >> 50 | 0x8000, low & 0xFFFF'FFFF'FFFF);
}

Value drawn_text(const Invocation& call) {
  constexpr std::string_view kAlphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (call.whole(0) < 0) fail_evaluation("INVALID_PARAMETER_VALUE", "a length is negative");
  check_value_size(call.whole(0));
  std::string text;
  for (std::int64_t i = 0; i < call.whole(0); ++i)
    text += kAlphabet[random_bits(call.chance.bits, i) % kAlphabet.size()];
  return text;
}

Value drawn_order(const Invocation& call) {
  std::vector<Value> items = call.items(0);
  for (std::size_t i = 1; i < items.size(); ++i) std::swap(items[i], items[random_bits(call.chance.bits, i) % (i + 1)]);
  return Nested(std::move(items));
}

Value raised_error(const Invocation& call) {
  if (call.size() > 1) throw Unmatched("raise_error() with an error class");
  fail_evaluation("USER_RAISED_EXCEPTION", "the query raises " + quote_string(format_value(call[0], kString)));
}

Value asserted(const Invocation& call) {
  if (!is_true(call[0])) fail_evaluation("USER_RAISED_EXCEPTION", "assert_true() finds a condition that does not hold");
  return {};
}

constexpr std::array kEnvironmentEntries{
    scalar("rand random", "bigint? -> double", [](const Invocation& call) -> Value { return drawn_unit(call); })
        .sees_nulls()
        .random()
        .known_as(Op::Rand),
    scalar("randn", "bigint? -> double", drawn_normal).sees_nulls().random(),
    scalar("uniform", "number, number, bigint?", drawn_between).typed_by(type_uniform).random(),
    scalar("uuid", "bigint? -> string", drawn_uuid).sees_nulls().random().costs(Effort::Text),
    scalar("randstr", "int, bigint? -> string", drawn_text).hides_null_rule().random().costs(Effort::Text),
    scalar("shuffle", "array<T>, bigint? -> array<T>", drawn_order).hides_null_rule().random().costs(Effort::Text),
    scalar("monotonically_increasing_id", "-> bigint",
           [](const Invocation& call) -> Value { return static_cast<std::int64_t>(call.chance.row); })
        .random()
        .known_as(Op::MonotonicId),
    scalar("spark_partition_id", "-> int").random(),
    scalar("input_file_name", "-> string").random(),
    scalar("input_file_block_start", "-> bigint").random(),
    scalar("input_file_block_length", "-> bigint").random(),
    scalar("current_catalog", "-> string"),
    scalar("current_database current_schema", "-> string"),
    scalar("current_user session_user user", "-> string"),
    scalar("version", "-> string"),
    scalar("reflect java_method", "string, string, any... -> string").sees_nulls().random().costs(Effort::Parse),
    scalar("try_reflect", "string, string, any... -> string").sees_nulls().random().costs(Effort::Parse),
    scalar("typeof", "any -> string", [](const Invocation& call) -> Value { return to_string(call.types[0]); })
        .sees_nulls(),
    scalar("raise_error", "string, map<string,string>? -> void", raised_error).sees_nulls(),
    scalar("<refuse_rows>", "bigint, string -> boolean",
           [](const Invocation& call) {
             return call.whole(0) == 0 ? truth(false) : throw InputError("query", call.text(1));
           }),
    scalar("assert_true", "boolean, string? -> void", asserted).sees_nulls(),
};

}  // namespace

std::span<const Function> environment() { return kEnvironmentEntries; }

}  // namespace joinsim::entries
