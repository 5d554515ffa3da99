#include <algorithm>
#include <list>
#include <set>

#include "function/entries.h"
#include "function/faults.h"

// Functions of arrays.
namespace joinsim::entries {
namespace {

using Items = std::vector<Value>;
using ValueSet = std::set<Value, decltype(&precedes)>;

ValueSet set_of(const Items& items) { return {items.begin(), items.end(), precedes}; }

template <typename Test>
Items kept_if(const Items& items, Test test) {
  Items kept;
  std::copy_if(items.begin(), items.end(), std::back_inserter(kept), test);
  return kept;
}

/// The first of each value that is not among those already `seen`.
Value first_of_each(const Items& items, ValueSet seen) {
  return Nested(kept_if(items, [&](const Value& item) { return seen.insert(item).second; }));
}

Value distinct_items(const Items& items) { return first_of_each(items, set_of({})); }
Value items_not_in(const Items& items, const Items& others) { return first_of_each(items, set_of(others)); }

Value items_in_both(const Items& items, const Items& others) {
  ValueSet wanted = set_of(others);
  return Nested(kept_if(items, [&](const Value& item) { return wanted.erase(item) > 0; }));
}

Value items_in_either(const Items& items, const Items& others) {
  Items all = items;
  all.insert(all.end(), others.begin(), others.end());
  check_value_size(all.size());
  return distinct_items(all);
}

Value overlap_of(const Items& items, const Items& others) {
  const ValueSet wanted = set_of(others);
  if (std::ranges::any_of(items, [&](const Value& item) { return !is_null(item) && wanted.contains(item); }))
    return truth(true);
  const bool has_null = std::ranges::any_of(items, is_null) || wanted.contains(Value());
  return has_null && !items.empty() && !others.empty() ? Value() : truth(false);
}

std::int64_t position_of_item(const Invocation& call) {
  const auto found = std::ranges::find_if(call.items(0), [&](const Value& item) { return same_value(item, call[1]); });
  return found == call.items(0).end() ? 0 : found - call.items(0).begin() + 1;
}

Value holds_item(const Invocation& call) {
  if (position_of_item(call) > 0) return truth(true);
  return std::ranges::any_of(call.items(0), is_null) ? Value() : truth(false);
}

Value without(const Items& items, const Value& unwanted) {
  return Nested(kept_if(items, [&](const Value& item) { return !same_value(item, unwanted); }));
}

Value sorted_items(const Invocation& call) {
  Items items = call.items(0);
  const int before = whole_or(call, 1, 1) != 0 ? -1 : 1;
  std::ranges::stable_sort(items, [&](const Value& a, const Value& b) { return compare(a, b) == before; });
  return Nested(std::move(items));
}

/// A lambda need not order consistently, which a list's merge sort survives.
Value sorted_by_lambda(const Invocation& call) {
  std::list<Value> items(call.items(0).begin(), call.items(0).end());
  items.sort([&](const Value& a, const Value& b) {
    const Value order = call.lambda(1, {a, b});
    if (is_null(order)) fail_evaluation("COMPARATOR_RETURNS_NULL", "the lambda of array_sort() gives NULL");
    return std::get<std::int64_t>(order) < 0;
  });
  return Nested({items.begin(), items.end()});
}

Value sorted_with_nulls_last(const Invocation& call) {
  if (call.size() > 1) return sorted_by_lambda(call);
  Items items = items_of(sorted_items(call));
  std::rotate(items.begin(), std::ranges::find_if_not(items, is_null), items.end());
  return Nested(std::move(items));
}

Value slice_of(const Items& items, std::int64_t start, std::int64_t length) {
  if (start == 0 || length < 0)
    fail_evaluation("INVALID_PARAMETER_VALUE", "slice() counts from 1, and takes no negative length");
  const std::int64_t first = start > 0 ? start - 1 : std::ssize(items) + start;
  if (first < 0 || first >= std::ssize(items)) return Nested({});
  return Nested({items.begin() + first, items.begin() + std::min<std::int64_t>(first + length, std::ssize(items))});
}

/// A position outside the array lengthens it with NULLs.
Value with_item_at(const Value& array, std::int64_t position, const Value& item) {
  if (is_null(array)) return {};
  if (position == 0) fail_evaluation("INVALID_INDEX_OF_ZERO", "array_insert() counts from 1");
  Items items = items_of(array);
  const std::int64_t others = std::abs(position) - 1;
  check_value_size(std::max<std::int64_t>(others, std::ssize(items)) + 1);
  items.insert(position > 0 ? items.end() : items.begin(), std::max<std::int64_t>(others - std::ssize(items), 0),
               Value());
  items.insert(position > 0 ? items.begin() + others : items.end() - others, item);
  return Nested(std::move(items));
}

/// Copies share their parts, but whatever prints or hashes the result visits them all.
Int128 total_size(const Value& value) {
  Int128 size = 1;
  if (const auto* text = std::get_if<std::string>(&value)) size += text->size();
  if (const auto* nested = std::get_if<Nested>(&value)) {
    for (const Value& item : nested->items()) size += total_size(item);
  }
  return size;
}

Value copies_of(const Invocation& call) {
  if (is_null(call[1])) return {};
  check_value_size(total_size(call[0]) * call.whole(1));
  return Nested(Items(std::max<std::int64_t>(call.whole(1), 0), call[0]));
}

Value flattened(const Items& arrays) {
  Items items;
  for (const Value& array : arrays) {
    if (is_null(array)) return {};
    items.insert(items.end(), items_of(array).begin(), items_of(array).end());
    check_value_size(items.size());
  }
  return Nested(std::move(items));
}

void type_zipped(std::span<const Operand> operands, Typing& typing, bool /*ansi*/) {
  std::vector<StructField> fields;
  for (std::size_t i = 0; i < operands.size(); ++i)
    fields.push_back(
        {operands[i].name.empty() ? std::to_string(i) : std::string(operands[i].name), typing.operands[i].part(0)});
  typing.result = array_of(struct_of(std::move(fields)));
}

Value zipped(const Invocation& call) {
  std::size_t longest = 0;
  for (const Value& array : call.values) longest = std::max(longest, items_of(array).size());
  check_value_size(Int128{longest} * call.size());
  Items rows;
  for (std::size_t i = 0; i < longest; ++i) {
    Items row;
    for (const Value& array : call.values) row.push_back(i < items_of(array).size() ? items_of(array)[i] : Value());
    rows.emplace_back(Nested(std::move(row)));
  }
  return Nested(std::move(rows));
}

Value item_or_null(const Items& items, std::int64_t index) {
  return index >= 0 && index < std::ssize(items) ? items[index] : Value();
}

constexpr Function builds_array(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).costs(Effort::Text);
}

constexpr std::string_view kOfTwoArrays = "array<T>, array<T> -> array<T>", kWithItem = "array<T>, T -> array<T>";

constexpr std::array kArrayEntries{
    scalar("array_size", "array<T> -> int", [](const Invocation& call) -> Value { return count_of(call.items(0)); })
        .hides_null_rule(),
    scalar("get", "array<T>, int -> T", plain<item_or_null>),
    scalar("array_contains", "array<T>, T -> boolean", holds_item),
    scalar("array_position", "array<T>, T -> bigint",
           [](const Invocation& call) -> Value { return position_of_item(call); }),
    scalar("array_max", "array<T> -> T", [](const Invocation& call) { return extreme_of(call.items(0), 1); }),
    scalar("array_min", "array<T> -> T", [](const Invocation& call) { return extreme_of(call.items(0), -1); }),
    builds_array("arrays_overlap", "array<T>, array<T> -> boolean", plain<overlap_of>),
    builds_array("array_distinct", "array<T> -> array<T>", plain<distinct_items>),
    builds_array("array_except", kOfTwoArrays, plain<items_not_in>),
    builds_array("array_intersect", kOfTwoArrays, plain<items_in_both>),
    builds_array("array_union", kOfTwoArrays, plain<items_in_either>),
    builds_array("array_remove", kWithItem, [](const Invocation& call) { return without(call.items(0), call[1]); }),
    builds_array("array_compact", "array<T> -> array<T>",
                 [](const Invocation& call) { return without(call.items(0), Value()); })
        .hides_null_rule(),
    builds_array("array_append", kWithItem, [](const Invocation& call) { return with_item_at(call[0], -1, call[1]); })
        .sees_nulls(),
    builds_array("array_prepend", kWithItem, [](const Invocation& call) { return with_item_at(call[0], 1, call[1]); })
        .sees_nulls(),
    builds_array("array_insert", "array<T>, int, T -> array<T>",
                 [](const Invocation& call) {
                   return is_null(call[1]) ? Value() : with_item_at(call[0], call.whole(1), call[2]);
                 })
        .sees_nulls(),
    builds_array("array_repeat", "T, int -> array<T>", copies_of).sees_nulls(),
    builds_array("sort_array", "array<T>, boolean? -> array<T>", sorted_items),
    builds_array("array_sort", "array<T>, (T, T) => int? -> array<T>", sorted_with_nulls_last).hides_null_rule(),
    builds_array("slice", "array<T>, int, int -> array<T>", plain<slice_of>),
    builds_array("flatten", "array<array<T>> -> array<T>", plain<flattened>),
    builds_array("arrays_zip", "array<any>, array<any>...", zipped).typed_by(type_zipped).hides_null_rule(),
    aggregate("collect_list array_agg", "T -> array<T>", first_argument).keeps({AggregateState::Holds::EveryValue}),
    aggregate("collect_set", "T -> array<T>", plain<distinct_items>)
        .keeps({AggregateState::Holds::EachDistinctValue})
        .blind_to_duplicates(),
};

}  // namespace

std::span<const Function> arrays() { return kArrayEntries; }

}  // namespace joinsim::entries
