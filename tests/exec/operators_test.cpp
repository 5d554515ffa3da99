#include <doctest/doctest.h>

#include <array>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "core/resources.h"
#include "exec/reference.h"
#include "exec/selection.h"
#include "function/signature.h"

namespace joinsim::exec::test {
namespace {

/// A well-typed expression over a scan that has two columns of each tested type.
ExprPtr random_expr(DataType type, const NodePtr& scan, int depth, Dice& dice) {
  const auto part = [&](DataType of) { return random_expr(of, scan, depth - 1, dice); };
  if (depth == 0 || dice.below(5) == 0) {
    if (dice.below(4) == 0) return literal(dice.pick(awkward_values(type)), type);
    return column_of(scan, 2 * (std::ranges::find(kTestedTypes, type) - kTestedTypes.begin()) + dice.below(2));
  }
  const DataType other = dice.pick(kTestedTypes);
  const std::int64_t form = dice.below(6);
  if (form == 0) return call(Op::Case, type, {part(kBoolean), part(type), part(kBoolean), part(type), part(type)});
  if (form == 1) return call(Op::Coalesce, type, {part(type), part(type), part(type)});
  if (type == kBoolean) {
    if (form == 2) return predicate(dice.pick<Op>({Op::And, Op::Or}), {part(type), part(type)});
    if (form == 3) return predicate(Op::Not, {predicate(dice.pick<Op>({Op::IsNull, Op::IsNotNull}), {part(other)})});
    if (form == 4) return predicate(Op::In, {part(other), part(other), part(other)});
    return predicate(
        dice.pick<Op>({Op::Equal, Op::NullSafeEqual, Op::Less, Op::LessOrEqual, Op::Greater, Op::GreaterOrEqual}),
        {part(other), part(other)});
  }
  if (type == kString) return call(Op::Concat, type, {part(type), call(Op::Cast, type, {part(kInt)})});
  if (type == kDate) return call(dice.pick<Op>({Op::Add, Op::Subtract}), type, {part(type), part(kInt)});
  if (form == 2) return call(Op::Cast, type, {part(dice.pick<DataType>({kInt, kLong, kDouble, kTestedTypes.back()}))});
  const Op op = type == kDouble && form == 3
                    ? Op::Divide
                    : dice.pick<Op>({Op::Add, Op::Subtract, Op::Multiply, Op::Remainder, Op::Pmod});
  return call(op, type, {part(type), part(type.kind == Kind::Decimal && form == 3 ? kTestedTypes.back() : type)});
}

template <typename Work>
std::optional<Rows> unless_refused(Work work) {
  try {
    return work();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// The aggregates that the test below asks for, of column 2, by columns 0 and 1.
Rows reference_aggregate(const Rows& rows) {
  std::map<Values, std::vector<std::int64_t>, decltype(&comes_before)> groups(comes_before);
  for (const Values& row : rows) {
    auto& numbers = groups[{row[0], row[1]}];
    if (!is_null(row[2])) numbers.push_back(std::get<std::int64_t>(row[2]));
  }
  Rows result;
  for (const auto& [keys, numbers] : groups) {
    const std::set distinct(numbers.begin(), numbers.end());
    const std::int64_t sum = std::accumulate(numbers.begin(), numbers.end(), 0L);
    const Values totals =
        numbers.empty() ? Values(5)
                        : Values{sum, std::accumulate(distinct.begin(), distinct.end(), 0L), *distinct.begin(),
                                 *distinct.rbegin(), static_cast<double>(sum) / static_cast<double>(numbers.size())};
    result.push_back(concatenated(concatenated(keys, {std::ssize(numbers), std::ssize(distinct)}), totals));
  }
  return result;
}

Value aggregate_of(Op op, DataType from, DataType to, const Rows& rows, bool ansi = true) {
  Database database;
  const NodePtr scan = database.add({from}, rows);
  const NodePtr plan = make_node(Aggregate{{}, {{call(op, to, {column_of(scan, 0)}), database.attribute(to)}}}, {scan});
  return execute(plan, database.inputs, ansi).table.row(0)[0];
}

}  // namespace

TEST_CASE("expressions give the values and the errors of the scalar rules") {
  std::vector<DataType> types;
  for (const DataType& type : kTestedTypes) types.insert(types.end(), 2, type);
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Database database;
    const Rows rows = awkward_rows(types, 12, dice);
    const NodePtr scan = database.add(types, rows);
    const ExprPtr expr = random_expr(dice.pick(kTestedTypes), scan, 3, dice);
    const bool ansi = seed % 2 == 0;
    const NodePtr plan = make_node(Project{{{expr, database.attribute(expr->type)}}}, {scan});
    const auto actual = unless_refused([&] { return rows_of(execute(plan, database.inputs, ansi).table); });
    const auto expected = unless_refused([&] {
      Rows values;
      for (const Values& row : rows) values.push_back({value_on(expr, scan->output, row, ansi)});
      return values;
    });
    REQUIRE(actual.has_value() == expected.has_value());
    if (actual) REQUIRE(same_rows_in_order(*actual, *expected));
  }
}

TEST_CASE("LIKE gives the values of the scalar rule, by whichever way it is computed") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const auto text_of = [&](const std::vector<std::string>& pieces, std::int64_t most) {
      std::string text;
      for (std::int64_t left = dice.below(most + 1); left > 0; --left) text += dice.pick(pieces);
      return text;
    };
    Rows rows(seed % 5 == 0 ? 2 * kBatchRows : 40);
    for (Values& row : rows)
      row = {dice.below(9) == 0
                 ? Value()
                 : text_of({"a", "b", "é", "%"}, 7) + std::string(dice.below(2) * 20, 'c') + text_of({"a", "b"}, 3)};
    Database database;
    const NodePtr scan = database.add({kString}, rows);
    const std::string pattern =
        text_of({"a", "ab", "é", "%", "%", "%", seed % 2 == 0 ? "_" : "b", seed % 3 == 0 ? "\\%" : "a"}, 5);
    CAPTURE(pattern);
    const ExprPtr like = predicate(Op::Like, {column_of(scan, 0), literal(pattern, kString)});
    const NodePtr plan = make_node(Project{{{like, database.attribute(kBoolean)}}}, {scan});
    for (Values& row : rows) row = {value_on(like, scan->output, row, true)};
    REQUIRE(same_rows_in_order(rows_of(execute(plan, database.inputs, true).table), rows));
  }
}

TEST_CASE("substring gives the values of the scalar rule, by whichever way it is computed") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    Rows rows = awkward_rows({kString}, 10, dice);
    Database database;
    const NodePtr scan = database.add({kString}, rows);
    Exprs args{column_of(scan, 0), literal(dice.below(14) - 2, kInt)};
    if (seed % 4 != 0) args.push_back(literal(dice.below(14) - 2, kInt));
    const ExprPtr part = make_expr(Call{find_function("substring")}, kString, args);
    const NodePtr plan = make_node(Project{{{part, database.attribute(kString)}}}, {scan});
    for (Values& row : rows) row = {value_on(part, scan->output, row)};
    REQUIRE(same_rows_in_order(rows_of(execute(plan, database.inputs, true).table), rows));
  }
}

TEST_CASE("decimal arithmetic gives the values of the scalar rule at every width") {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    std::vector<DataType> types;
    Rows rows(4);
    for (int i = 0; i < 2; ++i) {
      const int precision = dice.pick<int>({3, 9, 17, 18, 19, 30, 38}),
                digits = 1 + static_cast<int>(dice.below(precision));
      types.push_back({Kind::Decimal, precision, static_cast<int>(dice.below(dice.pick<int>({3, precision}) + 1))});
      for (Values& row : rows) {
        const Int128 size = (Int128{dice.bits() >> 1} << 64 | dice.bits()) % power_of_ten(digits);
        row.push_back(dice.below(9) == 0 ? Value() : dice.pick<Int128>({size, -size, power_of_ten(digits) - 1, 2}));
      }
    }
    Database database;
    const NodePtr scan = database.add(types, rows);
    const Op op = dice.pick<Op>({Op::Add, Op::Subtract, Op::Multiply, Op::Divide});
    const std::array operands{Operand{types[0]}, Operand{types[1]}};
    const ExprPtr expr = call(op, typing_of(function_of(op), operands, false).result, columns(scan->output));
    const NodePtr plan = make_node(Project{{{expr, database.attribute(expr->type)}}}, {scan});
    for (Values& row : rows) row = {value_on(expr, scan->output, row)};
    REQUIRE(same_rows_in_order(rows_of(execute(plan, database.inputs, false).table), rows));
  }
}

TEST_CASE("a filter keeps the rows of the scalar rules, in whatever order it tests them") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    std::vector<DataType> types;
    for (const DataType& type : kTestedTypes) types.insert(types.end(), 2, type);
    Rows rows = awkward_rows(types, 30, dice);
    Database database;
    const NodePtr scan = database.add(types, rows);
    const std::size_t copies = seed % 10 == 0 ? 1100 : 1;  // Tests are reordered only for many rows.
    data::Table& table = database.inputs.at("t0");
    table.rows *= copies;
    for (Column& column : table.columns) column = data::concatenated(std::vector(copies, column));
    Exprs tests(1 + dice.below(3));
    for (ExprPtr& test : tests) {
      const ExprPtr x = column_of(scan, dice.below(types.size()));
      const auto constant = [&] { return literal(dice.pick(awkward_values(x->type)), x->type); };
      const Op op = dice.pick<Op>({Op::Equal, Op::Less, Op::LessOrEqual, Op::Greater, Op::GreaterOrEqual});
      Values listed(20);
      for (Value& value : listed) value = awkward_values(x->type)[1 + dice.below(2)];
      test = dice.pick<ExprPtr>({predicate(op, {x, constant()}), predicate(op, {constant(), x}),
                                 predicate(Op::In, {x, constant(), constant()}), in_set(x, listed),
                                 predicate(Op::IsNotNull, {x}), random_expr(kBoolean, scan, 2, dice)});
    }
    const ExprPtr all = conjunction(tests);
    std::erase_if(rows, [&](const Values& row) { return !is_true(value_on(all, scan->output, row)); });
    const data::Table kept = execute(filtered(tests, scan), database.inputs, false).table;
    REQUIRE(kept.rows == copies * rows.size());
    REQUIRE(same_rows_in_order(rows_of(kept.part(seed % copies, copies)), rows));
  }
}

TEST_CASE("a set of keys lets all of them pass, and few others") {
  for (const std::int64_t step : {1L, 1L << 40}) {
    Values keys, all;
    for (std::int64_t i = 0; i < 5000; ++i) all.emplace_back(i * step);
    for (std::size_t i = 3; i < all.size(); i += 10) keys.push_back(all[i]);
    const Evaluator evaluator(make_node(Empty{}), true, 0);
    const KeyFilter filter{1, std::make_shared<KeySet>(Column::of(kLong, keys))};
    const Column kept =
        Selection({all.size(), {{1, Column::of(kLong, all)}}}, {}, {filter}, evaluator).all({1}).columns.at(1);
    const std::span found(kept.as<std::int64_t>(), kept.size);
    CHECK(std::ranges::count_if(found, [&](std::int64_t key) { return key / step % 10 == 3; }) == 500);
    CHECK(found.size() < 600);
  }
}

TEST_CASE("a computed column overwrites no column that is still wanted") {
  Database database;
  const NodePtr scan = database.add({kLong, kLong}, {{1L, 10L}, {2L, 20L}, {3L, 30L}});
  const ExprPtr a = column_of(scan, 0), b = column_of(scan, 1);
  const auto sum = [&](const ExprPtr& x, const ExprPtr& y) {
    return NamedExpr{call(Op::Add, kLong, {x, y}), database.attribute(kLong)};
  };
  const NodePtr copied = filtered({predicate(Op::Greater, {a, literal(1L, kLong)})}, scan);
  const Project sums{{sum(a, b), sum(a, a)}};
  CHECK(same_rows_in_order(rows_of(execute(make_node(sums, {copied}), database.inputs, true).table),
                           {{22L, 4L}, {33L, 6L}}));
  CHECK(execute(make_node(sums, {scan}), database.inputs, true).table.row(0) == Values{11L, 2L});
  CHECK(database.inputs.at("t0").row(0) == Values{1L, 10L});
}

TEST_CASE("a filter's earlier part guards its later ones") {
  Database database;
  const NodePtr scan = database.add({kLong}, {{0L}, {2L}, {3L}});
  const ExprPtr x = column_of(scan, 0), zero = literal(0L, kLong);
  const ExprPtr divides = predicate(Op::Equal, {call(Op::Remainder, kLong, {literal(4L, kLong), x}), zero});
  const NodePtr guarded = filtered({predicate(Op::Greater, {x, zero}), divides}, scan);
  CHECK(same_rows_in_order(rows_of(execute(guarded, database.inputs, true).table), {{2L}}));
  CHECK_THROWS_WITH(execute(filtered({divides}, scan), database.inputs, true), doctest::Contains("REMAINDER_BY_ZERO"));
}

TEST_CASE("aggregates agree with a map of groups") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const UseResources resources(dice.pick<int>({1, 3}));
    const std::vector<DataType> types{dice.pick(kTestedTypes), dice.pick(kTestedTypes), kInt};
    Rows rows = awkward_rows(types, seed % 10 == 0 ? 34'000 : dice.below(seed % 3 == 0 ? 1000 : 50), dice);
    if (seed % 20 == 0) rows = sorted(rows);  // The first rows then lack most groups.
    Database database;
    const NodePtr scan = database.add(types, rows);
    const auto of = [&](Op op, DataType type, bool distinct = false) -> NamedExpr {
      return {make_expr(Call{.function = &function_of(op), .distinct = distinct}, type, {column_of(scan, 2)}),
              database.attribute(type)};
    };
    const Aggregate aggregate{{scan->output[0], scan->output[1]},
                              {of(Op::Count, kLong), of(Op::Count, kLong, true), of(Op::Sum, kLong),
                               of(Op::Sum, kLong, true), of(Op::Min, kInt), of(Op::Max, kInt), of(Op::Avg, kDouble)}};
    const Rows actual = rows_of(execute(make_node(aggregate, {scan}), database.inputs, true).table);
    REQUIRE(same_rows_in_order(sorted(actual), reference_aggregate(rows)));
  }
}

TEST_CASE("many groups get their totals, in order or not, and whether or not a text follows from a number") {
  for (int shape = 0; shape < 5; ++shape) {
    CAPTURE(shape);
    constexpr std::int64_t kRows = 40'000;
    Rows rows;
    std::map<Values, std::int64_t> sums;
    for (std::int64_t i = 0; i < kRows; ++i) {
      const std::int64_t key = shape < 2 ? i / 3 % (shape == 0 ? kRows : 13'000) : i % 9001 << 30;
      const std::string text = "a long text " + std::to_string(shape == 4 && i == kRows - 1 ? -1 : key);
      rows.push_back({key, text, i});
      sums[shape < 3 ? Values{key} : Values{key, text}] += i;
    }
    Database database;
    const NodePtr scan = database.add({kLong, kString, kLong}, rows);
    const Aggregate aggregate{{scan->output.begin(), scan->output.begin() + (shape < 3 ? 1 : 2)},
                              {{call(Op::Sum, kLong, {column_of(scan, 2)}), database.attribute(kLong)}}};
    Rows expected;
    expected.reserve(sums.size());
    for (const auto& [keys, sum] : sums) expected.push_back(concatenated(keys, {sum}));
    CHECK(same_rows_in_order(sorted(rows_of(execute(make_node(aggregate, {scan}), database.inputs, true).table)),
                             expected));
  }
}

TEST_CASE("totals follow Spark's rules for no rows, overflow, NaN and decimals") {
  const Rows large{{std::numeric_limits<std::int64_t>::max()}, {1L}};
  CHECK(is_null(aggregate_of(Op::Sum, kLong, kLong, {})));
  CHECK(aggregate_of(Op::Count, kLong, kLong, {}) == Value(0L));
  CHECK_THROWS_WITH(aggregate_of(Op::Sum, kLong, kLong, large), doctest::Contains("ARITHMETIC_OVERFLOW"));
  CHECK(aggregate_of(Op::Sum, kLong, kLong, large, false) == Value(std::numeric_limits<std::int64_t>::min()));
  CHECK(format_value(aggregate_of(Op::Max, kDouble, kDouble, {{1.0}, {std::nan("")}, {HUGE_VAL}}), kDouble) == "NaN");
  CHECK(aggregate_of(Op::Sum, kDouble, kDouble, {{1.0}, {HUGE_VAL}}) == Value(HUGE_VAL));
  const DataType average{Kind::Decimal, 14, 6};
  const Rows prices{{Int128{100}}, {Int128{100}}, {Int128{0}}};
  CHECK(format_value(aggregate_of(Op::Avg, {Kind::Decimal, 10, 2}, average, prices), average) == "0.666667");
}

TEST_CASE("ORDER BY and LIMIT agree with a stable sort") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::vector<DataType> types{dice.pick(kTestedTypes), dice.pick(kTestedTypes), kInt};
    Rows rows = awkward_rows(types, seed % 40 == 0 ? 20'000 : dice.below(400), dice);
    Database database;
    const NodePtr scan = database.add(types, rows);
    Limit limit{.rows = static_cast<double>(dice.below(seed % 3 == 0 ? 5 : rows.size() + 5))};
    for (std::size_t k = 0; k < 2; ++k)
      limit.order.push_back({column_of(scan, k), dice.below(2) == 0, dice.below(2) == 0});
    std::ranges::stable_sort(rows, [&](const Values& a, const Values& b) {
      const std::size_t k = compare(a[0], b[0]) != 0 ? 0 : 1;
      const bool rises = is_null(a[k]) || is_null(b[k]) ? limit.order[k].nulls_first : limit.order[k].ascending;
      return compare(a[k], b[k]) * (rises ? 1 : -1) < 0;
    });
    rows.resize(std::min(rows.size(), static_cast<std::size_t>(limit.rows)));
    REQUIRE(same_rows_in_order(rows_of(execute(make_node(limit, {scan}), database.inputs, true).table), rows));
  }
}

TEST_CASE("explode gives a row for each element") {
  Database database;
  const NodePtr scan = database.add({kLong, kLong}, {{1L, 3L}, {5L, 4L}, {Value(), 1L}});
  const auto elements = [&](Op generator, bool outer) {
    const Attribute element = database.attribute(kLong);
    const ExprPtr list = call(generator, array_of(kLong), columns(scan->output));
    const ExprPtr exploded = make_expr(Call{find_function("explode")}, struct_of({{"col", kLong}}), {list});
    const NodePtr plan = make_node(Generate{exploded, {element}, outer}, {scan});
    return rows_of(execute(projected({element}, plan), database.inputs, true).table);
  };
  CHECK(same_rows_in_order(elements(Op::Sequence, false), {{1L}, {2L}, {3L}, {5L}, {4L}}));
  CHECK(same_rows_in_order(elements(Op::Sequence, true), {{1L}, {2L}, {3L}, {5L}, {4L}, {Value()}}));
  CHECK(same_rows_in_order(elements(Op::Array, false), {{1L}, {3L}, {5L}, {4L}, {Value()}, {1L}}));
}

}  // namespace joinsim::exec::test
