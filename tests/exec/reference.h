#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "core/random.h"
#include "exec/executor.h"
#include "plan/evaluate.h"

// The executor's slow, plain twin, which works on rows of Values, and the means to build plans by hand.
namespace joinsim::exec::test {

using Values = std::vector<Value>;
using Rows = std::vector<Values>;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}
  std::uint64_t bits() { return random_bits(seed_, draws_++); }
  std::int64_t below(std::size_t count) { return static_cast<std::int64_t>(bits() % count); }
  template <typename Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t seed_, draws_ = 0;
};

/// Tables, each with a scan of it.
class Database {
 public:
  NodePtr add(const std::vector<DataType>& types, const Rows& rows) {
    auto catalog = std::make_shared<CatalogTable>();
    catalog->name = "t" + std::to_string(inputs.size());
    data::Table& table = inputs[catalog->name];
    table.rows = rows.size();
    Attributes attributes;
    for (std::size_t i = 0; i < types.size(); ++i) {
      attributes.push_back(attribute(types[i]));
      Values values;
      for (const Values& row : rows) values.push_back(row[i]);
      table.names.push_back(attributes.back().name);
      table.columns.push_back(data::Column::of(types[i], values));
    }
    return make_node(Scan{catalog, attributes});
  }

  Attribute attribute(DataType type) {
    ++ids_;
    return {ids_, "c" + std::to_string(ids_), type};
  }

  Inputs inputs;

 private:
  int ids_ = 0;
};

inline ExprPtr column_of(const NodePtr& node, std::size_t i) { return column(node->output[i]); }

inline Rows rows_of(const data::Table& table) {
  Rows rows;
  for (std::size_t i = 0; i < table.rows; ++i) rows.push_back(table.row(i));
  return rows;
}

inline bool comes_before(const Values& a, const Values& b) {
  return std::ranges::lexicographical_compare(a, b, [](const Value& x, const Value& y) { return compare(x, y) < 0; });
}

inline bool same_rows_in_order(const Rows& a, const Rows& b) {
  return std::ranges::equal(
      a, b, [](const Values& x, const Values& y) { return !comes_before(x, y) && !comes_before(y, x); });
}

inline Rows sorted(Rows rows) {
  std::ranges::sort(rows, comes_before);
  return rows;
}

/// `row` holds the values of `attributes`, and `more` those of `more_attributes`.
inline Value value_on(const ExprPtr& expr, const Attributes& attributes, const Values& row, bool ansi = false,
                      const Attributes& more_attributes = {}, const Values& more = {}) {
  const auto leaf = [&](const Expr& part) {
    const auto found = std::ranges::find(attributes, part.column());
    if (found != attributes.end()) return row[found - attributes.begin()];
    return more[std::ranges::find(more_attributes, part.column()) - more_attributes.begin()];
  };
  return evaluate(*expr, leaf, ansi);
}

inline Values concatenated(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A plain nested loop. Keys are plain columns.
inline Rows reference_join(const Node& node, const Rows& left, const Rows& right) {
  const Join& join = *node.as<Join>();
  const Attributes &left_columns = node.children[0]->output, &right_columns = node.children[1]->output;
  const auto matches = [&](const Values& a, const Values& b) {
    for (std::size_t k = 0; k < join.left_keys.size(); ++k) {
      const Value& x = a[join.left_keys[k]->column().id - left_columns[0].id];
      const Value& y = b[join.right_keys[k]->column().id - right_columns[0].id];
      if (is_null(x) || is_null(y) ? !join.null_aware : compare(x, y) != 0) return false;
    }
    return !join.condition || is_true(value_on(join.condition, left_columns, a, false, right_columns, b));
  };
  Rows rows;
  std::vector<char> right_matched(right.size());
  for (const Values& a : left) {
    bool matched = false;
    for (std::size_t i = 0; i < right.size(); ++i) {
      if (!matches(a, right[i])) continue;
      right_matched[i] = 1;
      matched = true;
      if (!is_left_existence(join.type)) rows.push_back(concatenated(a, right[i]));
    }
    if (join.type == JoinType::Existence) rows.push_back(concatenated(a, {truth(matched)}));
    if (join.type == (matched ? JoinType::LeftSemi : JoinType::LeftAnti)) rows.push_back(a);
    if (!matched && (join.type == JoinType::LeftOuter || join.type == JoinType::FullOuter)) {
      rows.push_back(concatenated(a, Values(right_columns.size())));
    }
  }
  for (std::size_t i = 0; i < right.size() && preserves(join.type, Side::Right); ++i) {
    if (right_matched[i] == 0) rows.push_back(concatenated(Values(left_columns.size()), right[i]));
  }
  return rows;
}

inline const std::vector<DataType> kTestedTypes{
    kBoolean, kInt, kLong, kDouble, kString, kDate, {Kind::Decimal, 10, 2}, {Kind::Decimal, 38, 0}};

/// The values of a type that are likeliest to go wrong.
inline Values awkward_values(DataType type) {
  using Long = std::numeric_limits<std::int64_t>;
  using Real = std::numeric_limits<double>;
  switch (type.kind) {
    case Kind::Boolean: return {Value(), truth(true), truth(false)};
    case Kind::Int: return {Value(), 0L, 1L, -1L, 2L, 7L, 2147483647L, -2147483648L};
    case Kind::Long: return {Value(), 0L, 1L, -1L, 2L, 1L << 32, Long::max(), Long::max() - 1, Long::min()};
    case Kind::Double:
      return {Value(),          0.0, -0.0, 1.5, -1.5, Real::quiet_NaN(), -Real::quiet_NaN(), Real::infinity(),
              -Real::infinity()};
    case Kind::Date: return {Value(), -1L, 0L, 19'000L, 19'001L};
    case Kind::String:
      return {Value(),
              "",
              "a",
              "a ",
              std::string("a\0", 2),
              "1234567",
              "12345678",
              "12345679",
              "Ёж",
              "0123456789abcdefX",
              "0123456789abcdefY"};
    default:
      return {Value(),
              Int128{0},
              Int128{150},
              Int128{-150},
              type.is_wide_decimal() ? Int128{1} << 64 : 1,
              type.is_wide_decimal() ? (Int128{1} << 64) + 1 : 2};
  }
}

/// Each column takes a few of its type's awkward values, so that some have no NULL, or a narrow range.
inline Rows awkward_rows(const std::vector<DataType>& types, std::size_t count, Dice& dice) {
  Rows rows(count);
  for (const DataType& type : types) {
    Values domain(1 + dice.below(8));
    for (Value& value : domain) value = dice.pick(awkward_values(type));
    for (Values& row : rows) row.push_back(dice.pick(domain));
  }
  return rows;
}

}  // namespace joinsim::exec::test
