#include "function/maps.h"

#include <algorithm>

#include "function/entries.h"
#include "function/faults.h"

// Functions of maps.
namespace joinsim::entries {
namespace {

void type_map(std::span<const Operand> operands, Typing& typing, bool ansi) {
  if (operands.size() % 2 == 1) throw TypeMismatch("map() takes a value for each key");
  std::array<std::vector<std::size_t>, 2> positions;
  for (std::size_t i = 0; i < operands.size(); ++i) positions.at(i % 2).push_back(i);
  typing.result = map_of(unify(operands, positions[0], wider_type, typing, ansi),
                         unify(operands, positions[1], wider_type, typing, ansi));
}

void type_map_of_entries(std::span<const Operand> /*operands*/, Typing& typing, bool /*ansi*/) {
  const DataType& entry = typing.operands[0].part(0);
  if (entry.fields().size() != 2) throw TypeMismatch(0, "an array of structs of two fields");
  typing.result = map_of(entry.part(0), entry.part(1));
}

Value map_of_parts(const std::span<const Value> parts, const DataType& type) {
  std::vector<Value> items;
  for (const Value& part : parts) {
    if (is_null(part)) return {};
    items.insert(items.end(), items_of(part).begin(), items_of(part).end());
  }
  return checked_map(std::move(items), type);
}

Value map_of_arrays(const Invocation& call) {
  if (call.items(0).size() != call.items(1).size())
    fail_evaluation("_LEGACY_ERROR_TEMP_2128", "there are not as many keys as values");
  std::vector<Value> items;
  for (std::size_t i = 0; i < call.items(0).size(); ++i)
    items.insert(items.end(), {call.items(0)[i], call.items(1)[i]});
  return checked_map(std::move(items), call.result);
}

Value entries_of_map(const std::vector<Value>& items) {
  std::vector<Value> pairs;
  for (std::size_t i = 0; i < items.size(); i += 2) pairs.emplace_back(Nested({items[i], items[i + 1]}));
  return Nested(std::move(pairs));
}

Value has_key(const Invocation& call) {
  return truth(
      std::ranges::any_of(every_other(call.items(0), 0), [&](const Value& key) { return same_value(key, call[1]); }));
}

constexpr Function map_function(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).costs(Effort::Text);
}

constexpr std::array kMapEntries{
    map_function("map", "any...",
                 [](const Invocation& call) {
                   return checked_map({call.values.begin(), call.values.end()}, call.result);
                 })
        .typed_by(type_map)
        .sees_nulls(),
    map_function("map_from_arrays", "array<K>, array<V> -> map<K,V>", map_of_arrays),
    map_function("map_from_entries", "array<struct>",
                 [](const Invocation& call) { return map_of_parts(call.items(0), call.result); })
        .typed_by(type_map_of_entries),
    map_function("map_concat", "map<K,V>... -> map<K,V>",
                 [](const Invocation& call) { return map_of_parts(call.values, call.result); })
        .hides_null_rule(),
    map_function("map_entries", "map<K,V> -> array<struct<key:K,value:V>>", plain<entries_of_map>),
    scalar("map_keys", "map<K,V> -> array<K>",
           [](const Invocation& call) -> Value { return Nested(every_other(call.items(0), 0)); }),
    scalar("map_values", "map<K,V> -> array<V>",
           [](const Invocation& call) -> Value { return Nested(every_other(call.items(0), 1)); }),
    scalar("map_contains_key", "map<K,V>, K -> boolean", has_key),
};

}  // namespace

std::vector<Value> every_other(std::span<const Value> items, std::size_t first) {
  std::vector<Value> chosen;
  for (std::size_t i = first; i < items.size(); i += 2) chosen.push_back(items[i]);
  return chosen;
}

Value checked_map(std::vector<Value> items, const DataType& type) {
  check_value_size(items.size());
  std::vector<Value> keys = every_other(items, 0);
  std::ranges::sort(keys, precedes);
  if (!keys.empty() && is_null(keys[0])) fail_evaluation("NULL_MAP_KEY", "a map's key is NULL");
  if (const auto twice = std::ranges::adjacent_find(keys, same_value); twice != keys.end())
    fail_evaluation("DUPLICATED_MAP_KEY", "a map has the key " + format_value(*twice, type.part(0)) + " twice");
  return Nested(std::move(items));
}

std::span<const Function> maps() { return kMapEntries; }

}  // namespace joinsim::entries
