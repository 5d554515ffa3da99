#include <algorithm>

#include "function/entries.h"
#include "function/faults.h"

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

/// The first argument is the number of rows, and the others fill them in turn.
void type_stack(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  const auto* rows = std::get_if<std::int64_t>(operands[0].constant);
  if (rows == nullptr || *rows <= 0 || !fits(*rows, kInt)) throw TypeMismatch(0, "a positive constant");
  const std::size_t width = (operands.size() - 2) / *rows + 1;
  std::vector<StructField> columns;
  for (std::size_t column = 0; column < width; ++column) {
    std::vector<std::size_t> positions;
    for (std::size_t i = column + 1; i < operands.size(); i += width) positions.push_back(i);
    columns.push_back({"col" + std::to_string(column), unify(operands, positions, common_type, typing, true)});
  }
  typing.result = struct_of(std::move(columns));
}

Value stacked(const Invocation& call) {
  const Int128 count = Int128{call.whole(0)} * call.result.fields().size();
  check_value_size(count);
  std::vector<Value> cells(call.values.begin() + 1, call.values.end());
  cells.resize(static_cast<std::size_t>(count));
  return Nested(std::move(cells));
}

constexpr std::array kGeneratorEntries{
    generator("explode", "array<T> -> struct<col:T> | map<K,V> -> struct<key:K,value:V>", first_argument)
        .takes("collection"),
    generator("posexplode", "array<T> -> struct<pos:int,col:T> | map<K,V> -> struct<pos:int,key:K,value:V>",
              with_positions)
        .takes("collection"),
    generator("inline", "array<struct>", fields_in_turn).typed_by(type_inline).takes("input"),
    generator("stack", "int, any, any...", stacked).typed_by(type_stack).sees_nulls(),
};

}  // namespace

std::span<const Function> generators() { return kGeneratorEntries; }

}  // namespace joinsim::entries
