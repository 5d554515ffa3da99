#include <fmt/format.h>

#include <algorithm>

#include "function/entries.h"
#include "function/faults.h"
#include "function/maps.h"

// What makes an array or a struct, and what takes one item out of any collection.
namespace joinsim::entries {
namespace {

void type_sequence(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  std::vector<DataType>& types = typing.operands;
  if (types[0].kind == Kind::Decimal && types[0].scale == 0) types[0] = types[1] = kLong;
  if (!types[0].is_integer() && !types[0].is_temporal()) throw TypeMismatch(0, "an integer, a date or a timestamp");
  if (types.size() > 2 && (types[0].is_integer() ? !types[2].is_integer() : !types[2].is_interval()))
    throw TypeMismatch(2, types[0].is_integer() ? "an integer" : "an interval");
  typing.result = array_of(types[0]);
}

/// Each element is the start plus a whole number of steps. A step's hours move the instant, even past a day.
Value sequence_of(const Invocation& call) {
  const DataType& type = call.types[0];
  const std::int64_t start = call.whole(0), stop = call.whole(1);
  const std::array types{type, call.size() > 2 ? call.types[2] : type.is_temporal() ? kDayToSecond : kLong};
  const std::int64_t step =
      call.size() > 2 ? call.whole(2) : (stop < start ? -1 : 1) * (type.is_temporal() ? kMicrosPerDay : 1);
  if (start != stop && (step == 0 || (stop < start) != (step < 0))) {
    fail_evaluation("IllegalArgumentException", fmt::format("sequence() never gets from {} to {}",
                                                            format_value(start, type), format_value(stop, type)));
  }
  constexpr std::int64_t kShortestMonth = 28 * kMicrosPerDay;
  const Int128 distance = (Int128{stop} - start) * (type == kDate ? kMicrosPerDay : 1);
  const Int128 stride = Int128{step} * (types[1].kind == Kind::MonthInterval ? kShortestMonth : 1);
  const Int128 most = start == stop ? 1 : distance / stride + (type.is_temporal() ? 2 : 1);
  check_value_size(most);
  std::vector<Value> items;
  items.reserve(static_cast<std::size_t>(most));
  for (Int128 i = 0; i < most; ++i) {
    Value item = static_cast<std::int64_t>(start + i * step);
    if (type.is_temporal()) {
      const std::int64_t hours = type != kDate && types[1].kind == Kind::Interval ? step % kMicrosPerDay : 0;
      const std::array<Value, 2> operands{start, static_cast<std::int64_t>(i * (step - hours))};
      item = wrapping_sum(
          std::get<std::int64_t>(function_of(Op::Add).evaluate({operands, types, type, call.clock, call.ansi})),
          static_cast<std::int64_t>(i * hours));
      if (compare(item, stop) == (step < 0 ? -1 : 1)) break;
    }
    items.push_back(std::move(item));
  }
  return Nested(std::move(items));
}

Value size_of_collection(const Invocation& call) {
  if (is_null(call[0])) return call.ansi ? Value() : std::int64_t{-1};
  return static_cast<std::int64_t>(call.items(0).size() / call.types[0].fields().size());
}

Value subscript(const Invocation& call) {
  const std::vector<Value>& items = call.items(0);
  if (call.types[0].kind == Kind::Map) {
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (same_value(items[i], call[1])) return items[i + 1];
    }
    return {};
  }
  if (call.whole(1) >= 0 && call.whole(1) < std::ssize(items)) return items[call.whole(1)];
  return fault(call.ansi, "INVALID_ARRAY_INDEX",
               fmt::format("an array of {} elements has no index {}", items.size(), call.whole(1)));
}

/// Counts from 1, or back from the end.
Value numbered_element(const Invocation& call) {
  if (call.types[0].kind == Kind::Map) return subscript(call);
  const std::int64_t number = call.whole(1), count = std::ssize(call.items(0));
  if (number == 0) fail_evaluation("INVALID_INDEX_OF_ZERO", "element_at() counts from 1");
  if (std::abs(number) <= count) return call.items(0)[number > 0 ? number - 1 : count + number];
  return fault(call.ansi, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
               fmt::format("an array of {} elements has no element {}", count, number));
}

Value numbered_element_or_null(const Invocation& call) { return numbered_element(with_ansi(call, false)); }

/// Of an array of structs, the array of that field.
void type_field(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const auto* name = std::get_if<std::string>(operands[1].constant);
  if (name == nullptr) throw TypeMismatch(1, "a field's name");
  const DataType& whole = operands[0].type;
  const DataType& holder = whole.kind == Kind::Array ? whole.part(0) : whole;
  const auto position = holder.kind == Kind::Struct ? holder.position_of(*name) : std::nullopt;
  if (!position) throw TypeMismatch(0, fmt::format("a struct with a field '{}'", *name));
  typing.result = whole.kind == Kind::Array ? array_of(holder.part(*position)) : holder.part(*position);
}

Value named_field(const Invocation& call) {
  if (call.types[0].kind == Kind::Struct) return call.items(0)[*call.types[0].position_of(call.text(1))];
  const std::size_t position = *call.types[0].part(0).position_of(call.text(1));
  std::vector<Value> fields;
  fields.reserve(call.items(0).size());
  for (const Value& element : call.items(0)) fields.push_back(is_null(element) ? Value() : items_of(element)[position]);
  return Nested(std::move(fields));
}

void type_struct(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  std::vector<StructField> fields;
  for (const Operand& operand : operands)
    fields.push_back(
        {operand.name.empty() ? fmt::format("col{}", fields.size() + 1) : std::string(operand.name), operand.type});
  typing.result = struct_of(std::move(fields));
}

void type_named_struct(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands.size() % 2 == 1) throw TypeMismatch("named_struct() takes a value for each name");
  std::vector<StructField> fields;
  for (std::size_t i = 0; i < operands.size(); i += 2)
    fields.push_back({constant_text(operands, i), operands[i + 1].type});
  typing.result = struct_of(std::move(fields));
}

constexpr std::string_view kOneItem = "array<T>, int -> T | map<K,V>, K -> V";

constexpr std::array kCollectionEntries{
    scalar("array", "T... -> array<T>", all_arguments)
        .sees_nulls()
        .one_to_one()
        .costs(Effort::Text)
        .known_as(Op::Array),
    scalar("struct", "any, any...", all_arguments).typed_by(type_struct).sees_nulls().one_to_one(),
    scalar("named_struct", "string, any, any...",
           [](const Invocation& call) -> Value { return Nested(every_other(call.values, 1)); })
        .typed_by(type_named_struct)
        .sees_nulls()
        .one_to_one(),
    scalar("sequence", "T, T, any?", sequence_of).typed_by(type_sequence).costs(Effort::Text).known_as(Op::Sequence),
    scalar("size cardinality", "array<T> -> int | map<K,V> -> int", size_of_collection).sees_nulls().known_as(Op::Size),
    scalar("<subscript>", kOneItem, subscript).known_as(Op::Subscript),
    scalar("element_at", kOneItem, numbered_element),
    scalar("try_element_at", kOneItem, numbered_element_or_null),
    scalar("<field>", "any, string", named_field).typed_by(type_field).known_as(Op::Field),
};

}  // namespace

std::span<const Function> collections() { return kCollectionEntries; }

}  // namespace joinsim::entries
