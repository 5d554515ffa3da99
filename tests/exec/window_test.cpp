#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "exec/reference.h"

namespace joinsim::exec::test {
namespace {

// A row holds its partition, its sort key, a value and a rank for max_by.
struct WindowCase {
  Rows rows;  // in the window's order
  Frame frame;
  bool ascending = true, nulls_first = true;

  /// Where a row's key lies on a line that runs in the sort's direction.
  [[nodiscard]] double place(std::size_t i) const {
    if (is_null(rows[i][1])) return nulls_first ? -HUGE_VAL : HUGE_VAL;
    return static_cast<double>(std::get<std::int64_t>(rows[i][1])) * (ascending ? 1 : -1);
  }

  [[nodiscard]] bool is_in_frame(std::size_t other, std::size_t own) const {
    const auto at = [&](std::size_t i) { return frame.is_range ? place(i) : static_cast<double>(i); };
    const auto moved = [&](const Value& by) { return at(own) + static_cast<double>(std::get<std::int64_t>(by)); };
    return (is_null(frame.lower) || at(other) >= moved(frame.lower)) &&
           (is_null(frame.upper) || at(other) <= moved(frame.upper));
  }
};

Value nth_of(const Values& values, std::int64_t n) { return n <= std::ssize(values) ? values[n - 1] : Value(); }

Values without_null_values(Values values) {
  std::erase_if(values, is_null);
  return values;
}

/// The calls of the test below, for one row.
Values reference_calls(const WindowCase& c, std::size_t own) {
  Values before, after, framed;
  std::int64_t ahead = 0, distinct_ahead = 0;
  Value best, best_rank;
  for (std::size_t i = 0; i < c.rows.size(); ++i) {
    const Values& row = c.rows[i];
    if (row[0] != c.rows[own][0]) continue;
    if (i < own) before.insert(before.begin(), row[2]);
    if (i > own) after.push_back(row[2]);
    if (c.place(i) < c.place(own)) ++ahead, distinct_ahead += c.place(i) != c.place(i + 1) ? 1 : 0;
    if (!c.is_in_frame(i, own)) continue;
    framed.push_back(row[2]);
    if (!is_null(row[3]) && compare(row[3], best_rank) >= 0) best = row[2], best_rank = row[3];
  }
  const Values known = without_null_values(framed);
  const auto count = static_cast<double>(known.size());
  std::int64_t sum = 0, bits = 0;
  double squares = 0;
  for (const Value& value : known) sum += std::get<std::int64_t>(value), bits ^= std::get<std::int64_t>(value);
  for (const Value& value : known) squares += std::pow(to_number(value, kLong) - static_cast<double>(sum) / count, 2);
  const auto if_any = [&](const Value& value) { return known.empty() ? Value() : value; };
  return {std::ssize(before) + 1,
          ahead + 1,
          distinct_ahead + 1,
          before.size() < 2 ? Value(-1L) : before[1],
          nth_of(without_null_values(after), 2),
          nth_of(framed, 3),
          nth_of(known, 3),
          known.empty() ? Value() : known.back(),
          std::ssize(known),
          if_any(sum),
          known.empty() ? Value() : std::ranges::min(known, precedes),
          best,
          if_any(bits),
          if_any(squares / count)};
}

}  // namespace

TEST_CASE("windows agree with a look at every pair of rows") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::size_t reach = seed % 6 == 0 ? 150 : 6;
    const auto number = [&](std::size_t below) { return dice.below(7) == 0 ? Value() : dice.below(below); };
    const auto offset = [&] { return dice.below(4) == 0 ? Value() : dice.below(2 * reach) - std::int64_t(reach); };
    WindowCase c{
        Rows(dice.below(4 * reach)), {dice.below(2) == 0, offset(), offset()}, dice.below(2) == 0, dice.below(2) == 0};
    if (!is_null(c.frame.upper) && precedes(c.frame.upper, c.frame.lower)) std::swap(c.frame.lower, c.frame.upper);
    for (Values& row : c.rows) row = {number(2), number(2 * reach), number(100), number(5)};
    Database database;
    const NodePtr scan = database.add({kLong, kLong, kLong, kLong}, c.rows);
    const ExprPtr x = column_of(scan, 2), yes = literal(truth(true), kBoolean);
    const ExprPtr two = literal(2L, kInt), three = literal(3L, kInt);
    const auto of = [&](std::string_view name, const DataType& type, Exprs args = {}) -> NamedExpr {
      return {make_expr(Call{.function = find_function(name), .frame = c.frame}, type, std::move(args)),
              database.attribute(type)};
    };
    const Window window{{column_of(scan, 0)},
                        {{column_of(scan, 1), c.ascending, c.nulls_first}},
                        {of("row_number", kInt), of("rank", kInt), of("dense_rank", kInt),
                         of("lag", kLong, {x, two, literal(-1L, kLong)}),
                         of("lead", kLong, {x, two, literal({}, kLong), yes}), of("nth_value", kLong, {x, three}),
                         of("nth_value", kLong, {x, three, yes}), of("last", kLong, {x, yes}), of("count", kLong, {x}),
                         of("sum", kLong, {x}), of("min", kLong, {x}), of("max_by", kLong, {x, column_of(scan, 3)}),
                         of("bit_xor", kLong, {x}), of("var_pop", kDouble, {call(Op::Cast, kDouble, {x})})}};
    const Rows actual = rows_of(execute(make_node(window, {scan}), database.inputs, true).table);

    std::vector<std::size_t> order(c.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::pair(c.rows[i][0], c.place(i)); });
    const Rows unsorted = c.rows;
    std::ranges::transform(order, c.rows.begin(), [&](std::size_t i) { return unsorted[i]; });
    REQUIRE(actual.size() == c.rows.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      Values expected = concatenated(c.rows[i], reference_calls(c, i));
      if (!is_null(expected.back())) {
        REQUIRE(std::get<double>(actual[i].back()) == doctest::Approx(std::get<double>(expected.back())));
        expected.back() = actual[i].back();
      }
      REQUIRE(actual[i] == expected);
    }
  }
}

}  // namespace joinsim::exec::test
