#include <doctest/doctest.h>

#include <map>
#include <numeric>

#include "core/resources.h"
#include "exec/radix.h"
#include "exec/reference.h"

namespace joinsim::exec::test {
namespace {

const std::vector<JoinType> kJoinTypes{JoinType::Inner,     JoinType::LeftOuter, JoinType::RightOuter,
                                       JoinType::FullOuter, JoinType::LeftSemi,  JoinType::LeftAnti,
                                       JoinType::Existence};
const std::vector<std::optional<Strategy>> kKeyedStrategies{Strategy::Broadcast, Strategy::Merge,
                                                            Strategy::ShuffleHash};
const std::vector<std::optional<Strategy>> kStrategies{std::nullopt, Strategy::Broadcast, Strategy::Merge,
                                                       Strategy::ShuffleHash, Strategy::NestedLoop};

/// Joins on the first `keys` columns of each side.
NodePtr join_of(Database& database, JoinType type, const NodePtr& left, const NodePtr& right, std::size_t keys,
                ExprPtr condition = nullptr, bool null_aware = false) {
  Join join{.type = type,
            .condition = std::move(condition),
            .exists = database.attribute(kBoolean),
            .null_aware = null_aware};
  for (std::size_t k = 0; k < keys; ++k) {
    join.left_keys.push_back(column_of(left, k));
    join.right_keys.push_back(column_of(right, k));
  }
  return make_node(join, {left, right});
}

void check_join(const Database& database, const NodePtr& plan, const Rows& expected,
                const std::vector<std::optional<Strategy>>& strategies) {
  Database holder;
  std::vector<DataType> types;
  for (const Attribute& attribute : plan->output) types.push_back(attribute.type);
  holder.add(types, expected);
  for (const auto& strategy : strategies) {
    CAPTURE(strategy ? static_cast<int>(*strategy) : -1);
    const data::Table actual = execute(plan, database.inputs, false, {.strategy = strategy}).table;
    REQUIRE(actual.rows == expected.size());
    REQUIRE(execute(projected({}, plan), database.inputs, false, {.strategy = strategy}).table.rows == actual.rows);
    REQUIRE(checksum(actual) == checksum(holder.inputs.at("t0")));
    if (actual.rows < 500) REQUIRE(same_rows_in_order(sorted(rows_of(actual)), sorted(expected)));
  }
}

/// The nested loop within each group of equal first columns, which is quick enough for large tables.
Rows grouped_reference_join(const Node& node, const Rows& left, const Rows& right) {
  std::map<Value, std::pair<Rows, Rows>> groups;
  for (const Values& row : left) groups[row[0]].first.push_back(row);
  for (const Values& row : right) groups[row[0]].second.push_back(row);
  Rows rows;
  for (const auto& [key, sides] : groups) {
    std::ranges::move(reference_join(node, sides.first, sides.second), std::back_inserter(rows));
  }
  return rows;
}

enum class Keys { Dense, Sparse, Clustered, LongText };

/// A key, then a small number. A `hot` share of the rows hold key 0, and with `distinct` 0 the others are unique.
Rows keyed_rows(std::size_t count, Keys keys, std::size_t distinct, int hot_percent, Dice& dice) {
  Rows rows;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t rank = dice.below(100) < hot_percent ? 0
                              : distinct == 0               ? std::int64_t(count - i)
                                                            : dice.below(distinct);
    const Values forms{rank - 5, static_cast<std::int64_t>(scramble(rank)), rank + (rank % 3 << 50),
                       "a long key " + std::to_string(rank)};
    rows.push_back({i % 1000 == 7 ? Value() : forms[static_cast<std::size_t>(keys)], dice.below(10)});
  }
  return rows;
}

}  // namespace

TEST_CASE("every algorithm agrees with a nested loop on awkward values") {
  for (std::uint64_t seed = 0; seed < 1200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::size_t keys = dice.below(4);
    std::vector<DataType> types(keys + 1);
    for (DataType& type : types) type = dice.pick(kTestedTypes);
    const Rows left_rows = awkward_rows(types, dice.below(30), dice),
               right_rows = awkward_rows(types, dice.below(30), dice);
    Database database;
    const NodePtr left = database.add(types, left_rows), right = database.add(types, right_rows);
    const bool null_aware = keys == 1 && dice.below(5) == 0;
    const ExprPtr condition = null_aware || dice.below(2) == 0
                                  ? nullptr
                                  : predicate(dice.pick<Op>({Op::Less, Op::GreaterOrEqual, Op::NullSafeEqual}),
                                              {column_of(left, keys), column_of(right, keys)});
    const NodePtr plan = join_of(database, null_aware ? JoinType::LeftAnti : dice.pick(kJoinTypes), left, right, keys,
                                 condition, null_aware);
    check_join(database, plan, reference_join(*plan, left_rows, right_rows), kStrategies);
  }
}

TEST_CASE("every algorithm agrees with a nested loop across batches, morsels and partitions, on any threads") {
  const std::vector<std::size_t> sizes{1023, 1024, 1025, 8191, 8192, 8193, 16'384, 33'000, 70'000};
  for (std::uint64_t seed = 0; seed < 56; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const UseResources resources(dice.pick<int>({1, 2, 3, 8}));
    const auto keys = static_cast<Keys>(seed % 4);
    const std::size_t left_size = dice.pick(sizes), right_size = dice.pick(sizes);
    const std::size_t distinct = std::max(left_size, right_size) / 2;
    const std::int64_t hot_side = dice.below(3);
    const Rows left_rows = keyed_rows(left_size, keys, distinct, hot_side == 0 ? 60 : 0, dice);
    const Rows right_rows = keyed_rows(right_size, keys, dice.below(2) * distinct, hot_side == 1 ? 60 : 0, dice);
    Database database;
    const std::vector<DataType> types{keys == Keys::LongText ? kString : kLong, kInt};
    const NodePtr left = database.add(types, left_rows), right = database.add(types, right_rows);
    const std::int64_t form = dice.below(4);
    const NodePtr plan = join_of(database, kJoinTypes[seed % 7], left, right, form == 0 ? 2 : 1,
                                 form == 1 ? predicate(Op::Less, {column_of(left, 1), column_of(right, 1)}) : nullptr);
    check_join(database, plan, grouped_reference_join(*plan, left_rows, right_rows),
               left_size * right_size < 2'000'000 ? kStrategies : kKeyedStrategies);
  }
}

TEST_CASE("a probe side of several sorted blocks gives each row its own partners") {
  constexpr std::int64_t kRows = 2'200'000, kKeys = 1000;
  Database database;
  Rows twice;
  for (std::int64_t i = 0; i < 2 * kKeys; i += 2) twice.push_back({i % kKeys});
  const NodePtr left = database.add({kLong}, {}), right = database.add({kLong}, twice);
  data::Table& table = database.inputs.at("t0");
  table = {table.names, {data::Column::make(kLong, kRows)}, kRows};
  for (std::int64_t i = 0; i < kRows; ++i) table.columns[0].as<std::int64_t>()[i] = i * 7 % kKeys;
  const data::Table result =
      execute(join_of(database, JoinType::Inner, left, right, 1), database.inputs, true, {.strategy = Strategy::Merge})
          .table;
  REQUIRE(result.rows == kRows);  // Half of the rows match two each.
  CHECK(std::equal(result.columns[0].as<std::int64_t>(), result.columns[0].as<std::int64_t>() + kRows,
                   result.columns[1].as<std::int64_t>()));
}

TEST_CASE("the interval index agrees with a nested loop") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const UseResources resources(dice.pick<int>({1, 4}));
    const bool is_awkward = seed % 10 != 0;
    const std::vector<DataType> types(2, is_awkward ? dice.pick(kTestedTypes) : kLong);
    const auto intervals = [&](std::size_t count) {
      if (is_awkward) return awkward_rows(types, dice.below(40), dice);
      Rows rows;
      while (rows.size() < count) {
        const std::int64_t start = dice.below(10'000) - 5000;
        rows.push_back({start, start + dice.below(dice.pick<int>({1, 5, 5, 5, 100, 3000}))});
      }
      return rows;
    };
    const Rows left_rows = intervals(seed % 20 == 0 ? 4200 : 150), right_rows = intervals(seed % 20 == 0 ? 60 : 600);
    Database database;
    const NodePtr left = database.add(types, left_rows), right = database.add(types, right_rows);
    Exprs parts{predicate(dice.pick<Op>({Op::Less, Op::LessOrEqual}), {column_of(left, 0), column_of(right, 1)}),
                predicate(dice.pick<Op>({Op::Greater, Op::GreaterOrEqual}),
                          {column_of(left, dice.below(2)), column_of(right, 0)})};
    if (is_awkward && dice.below(2) == 0) parts.erase(parts.begin() + dice.below(2));
    const NodePtr plan = join_of(database, dice.pick(kJoinTypes), left, right, 0, conjunction(parts));
    CHECK(execute(plan, database.inputs, false).joins.at(0).algorithm == Algorithm::IntervalIndex);
    check_join(database, plan, reference_join(*plan, left_rows, right_rows), {std::nullopt, Strategy::Merge});
  }
}

TEST_CASE("rows come out in the same order on any number of threads") {
  Dice dice(1);
  Database database;
  const NodePtr left = database.add({kLong, kInt}, keyed_rows(40'000, Keys::Sparse, 20'000, 0, dice));
  const NodePtr right = database.add({kLong, kInt}, keyed_rows(35'000, Keys::Sparse, 20'000, 0, dice));
  const NodePtr plan = join_of(database, JoinType::FullOuter, left, right, 1);
  for (const auto& strategy : kKeyedStrategies) {
    const Rows alone = rows_of(execute(plan, database.inputs, true, {.strategy = strategy}).table);
    const UseResources resources(5);
    CHECK(same_rows_in_order(alone, rows_of(execute(plan, database.inputs, true, {.strategy = strategy}).table)));
  }
}

TEST_CASE("the radix sort is a stable sort") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Dice dice(seed);
    std::vector<Code> codes(dice.pick<std::size_t>({0, 1, 25, 300, 5000, 40'000}));
    const std::uint64_t mask = dice.pick<std::uint64_t>({0, 0xFF, 0xFFFFF, ~0ULL >> 1, 0x7000'0000'0000'00FF});
    for (Code& code : codes) code = dice.bits() & mask;
    const auto read = [&](std::size_t begin, std::size_t count, Code* out) { std::copy_n(&codes[begin], count, out); };
    std::vector<Row> expected(codes.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](Row row) { return codes[row]; });
    CHECK(std::ranges::equal(exec::rows_of(sorted_entries(rebased(read, codes.size())).span()), expected));
  }
}

TEST_CASE("a join that would pass the memory limit is stopped early") {
  Database database;
  const Rows same(100'000, {1L});
  const NodePtr plan = join_of(database, JoinType::Inner, database.add({kLong}, same), database.add({kLong}, same), 1);
  const UseResources resources(0, MiB * 32);
  for (const auto& strategy : kStrategies) {
    CHECK_THROWS_AS(execute(plan, database.inputs, true, {.strategy = strategy}), data::OutOfMemory);
  }
}

}  // namespace joinsim::exec::test
