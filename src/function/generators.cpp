#include "function/coercion.h"
#include "function/entries.h"

// Functions that turn one row into several. The analyser takes NAME_outer for NAME, with a row of NULLs if it has none.
namespace joinsim::entries {
namespace {

Value with_positions(const Invocation& call) {
  const std::size_t width = call.types[0].fields().size();
  std::vector<Value> cells;
  for (std::size_t i = 0; i < call.items(0).size(); ++i) {
    if (i % width == 0) cells.emplace_back(static_cast<std::int64_t>(i / width));
    cells.push_back(call.items(0)[i]);
  }
  return Nested(std::move(cells));
}

Value fields_in_turn(const Invocation& call) {
  std::vector<Value> cells;
  for (const Value& row : call.items(0)) {
    for (std::size_t i = 0; i < call.result.fields().size(); ++i)
      cells.push_back(is_null(row) ? Value() : items_of(row)[i]);
  }
  return Nested(std::move(cells));
}

void type_inline(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  typing.result = typing.operands[0].part(0);
  if (typing.result.kind != Kind::Struct) throw TypeMismatch(0, "an array of structs");
}

constexpr std::array kGeneratorEntries{
    generator("explode", "array<T> -> struct<col:T> | map<K,V> -> struct<key:K,value:V>",
              [](const Invocation& call) { return call[0]; }),
    generator("posexplode", "array<T> -> struct<pos:int,col:T> | map<K,V> -> struct<pos:int,key:K,value:V>",
              with_positions),
    generator("inline", "array<struct>", fields_in_turn).typed_by(type_inline),
};

}  // namespace

std::span<const Function> generators() { return kGeneratorEntries; }

}  // namespace joinsim::entries
