#include <map>

#include "function/entries.h"
#include "function/maps.h"

// Functions that take a lambda. Each gives NULL, without being called, where its first argument is NULL.
namespace joinsim::entries {
namespace {

Value transformed_elements(const Invocation& call) {
  std::vector<Value> results;
  results.reserve(call.items(0).size());
  for (const Value& element : call.items(0)) results.push_back(call.lambda(1, {element, count_of(results)}));
  return Nested(std::move(results));
}

Value passing_elements(const Invocation& call) {
  std::vector<Value> kept;
  std::int64_t index = 0;
  for (const Value& element : call.items(0)) {
    if (is_true(call.lambda(1, {element, index++}))) kept.push_back(element);
  }
  return Nested(std::move(kept));
}

/// As OR over the elements if `kDecisive` is true, and as AND if it is false.
template <bool kDecisive>
Value quantified(const Invocation& call) {
  Value result = truth(!kDecisive);
  for (const Value& element : call.items(0)) {
    Value holds = call.lambda(1, {element});
    if (holds == truth(kDecisive)) return holds;
    if (is_null(holds)) result = {};
  }
  return result;
}

void type_reduction(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  if (operands[2].type != typing.operands[1] && !operands[2].is_untyped)
    throw TypeMismatch(2, "the type of the start, " + to_string(typing.operands[1]) + ",");
}

Value reduced_elements(const Invocation& call) {
  Value state = call[1];
  for (const Value& element : call.items(0)) state = call.lambda(2, {state, element});
  return call.size() > 3 ? call.lambda(3, {state}) : state;
}

/// The shorter array is padded with NULL.
Value zipped_by_lambda(const Invocation& call) {
  if (is_null(call[1])) return {};
  std::vector<Value> results(std::max(call.items(0).size(), call.items(1).size()));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto element = [&](std::size_t side) { return i < call.items(side).size() ? call.items(side)[i] : Value(); };
    results[i] = call.lambda(2, {element(0), element(1)});
  }
  return Nested(std::move(results));
}

Value passing_entries(const Invocation& call) {
  const std::vector<Value>& items = call.items(0);
  std::vector<Value> kept;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (is_true(call.lambda(1, {items[i], items[i + 1]}))) kept.insert(kept.end(), {items[i], items[i + 1]});
  }
  return Nested(std::move(kept));
}

/// Replaces the keys if `kPart` is 0, and the values if it is 1.
template <std::size_t kPart>
Value transformed_entries(const Invocation& call) {
  std::vector<Value> items = call.items(0);
  for (std::size_t i = 0; i < items.size(); i += 2) items[i + kPart] = call.lambda(1, {items[i], items[i + 1]});
  return kPart == 0 ? checked_map(std::move(items), call.result) : Nested(std::move(items));
}

/// The first map's keys, and then those that only the second has.
Value zipped_entries(const Invocation& call) {
  if (is_null(call[1])) return {};
  std::vector<std::array<Value, 3>> entries;
  std::map<Value, std::size_t, decltype(&precedes)> places(precedes);
  for (const std::size_t side : {0, 1}) {
    for (std::size_t i = 0; i < call.items(side).size(); i += 2) {
      const auto [place, is_new] = places.try_emplace(call.items(side)[i], entries.size());
      if (is_new) entries.push_back({place->first});
      entries[place->second].at(side + 1) = call.items(side)[i + 1];
    }
  }
  std::vector<Value> items;
  for (const auto& [key, first, second] : entries)
    items.insert(items.end(), {key, call.lambda(2, {key, first, second})});
  return Nested(std::move(items));
}

constexpr Function with_lambda(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).sees_nulls().costs(Effort::Text);
}

constexpr std::array kHigherOrderEntries{
    with_lambda("transform", "array<T>, (T, int?) => any -> array<#2>", transformed_elements),
    with_lambda("filter", "array<T>, (T, int?) => boolean -> array<T>", passing_elements),
    with_lambda("exists", "array<T>, (T) => boolean -> boolean", quantified<true>),
    with_lambda("forall", "array<T>, (T) => boolean -> boolean", quantified<false>),
    with_lambda("aggregate reduce",
                "array<T>, any, (#2, T) => #2 -> #2 | array<T>, any, (#2, T) => #2, (#2) => any -> #4",
                reduced_elements)
        .typed_by(type_reduction),
    with_lambda("zip_with", "array<T>, array<V>, (T, V) => any -> array<#3>", zipped_by_lambda),
    with_lambda("map_filter", "map<K,V>, (K, V) => boolean -> map<K,V>", passing_entries),
    with_lambda("transform_keys", "map<K,V>, (K, V) => any -> map<#2,V>", transformed_entries<0>),
    with_lambda("transform_values", "map<K,V>, (K, V) => any -> map<K,#2>", transformed_entries<1>),
    with_lambda("map_zip_with", "map<K,V>, map<K,T>, (K, V, T) => any -> map<K,#3>", zipped_entries),
};

}  // namespace

std::span<const Function> higher_order() { return kHigherOrderEntries; }

}  // namespace joinsim::entries
