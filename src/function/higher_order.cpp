#include "function/entries.h"

// Functions that take a lambda, which stands in a signature as the type of its result.
namespace joinsim::entries {
namespace {

constexpr Function with_lambda(std::string_view names, std::string_view signature) {
  return scalar(names, signature).sees_nulls().costs(Effort::Text);
}

constexpr std::array kHigherOrderEntries{
    with_lambda("transform", "array<T>, any -> array<#2>"),
    with_lambda("filter", "array<T>, boolean -> array<T>"),
    with_lambda("exists", "array<T>, boolean -> boolean"),
    with_lambda("forall", "array<T>, boolean -> boolean"),
    with_lambda("aggregate reduce", "array<T>, any, any -> #2 | array<T>, any, any, any -> #4"),
    with_lambda("zip_with", "array<T>, array<V>, any -> array<#3>"),
    with_lambda("map_filter", "map<K,V>, boolean -> map<K,V>"),
    with_lambda("transform_keys", "map<K,V>, any -> map<#2,V>"),
    with_lambda("transform_values", "map<K,V>, any -> map<K,#2>"),
    with_lambda("map_zip_with", "map<K,V>, map<K,T>, any -> map<K,#3>"),
};

}  // namespace

std::span<const Function> higher_order() { return kHigherOrderEntries; }

}  // namespace joinsim::entries
