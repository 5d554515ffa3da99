#include "measure/match.h"

#include <doctest/doctest.h>

#include "describe/made_tables.h"

namespace joinsim::describe {
namespace {

double match_by_nested_loop(const MadeTable& child, const MadeTable& parent, const std::vector<std::string>& key) {
  const data::Table children = data::read_whole(child, key), parents = data::read_whole(parent, key);
  double rows = 0, pairs = 0;
  for (std::size_t i = 0; i < children.rows; ++i) {
    const std::vector<Value> own = children.row(i);
    if (std::ranges::any_of(own, is_null)) continue;
    ++rows;
    for (std::size_t j = 0; j < parents.rows; ++j) pairs += own == parents.row(j) ? 1 : 0;
  }
  return rows > 0 ? pairs / rows : 0;
}

TEST_CASE("the match of small tables is exact") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const auto table = [&](std::uint64_t own, const DataType& type) {
      const Maker number = [=](std::int64_t row) {
        return draw(row, 9, own) == 0 ? Value() : Value(draw(row, 12, own) - 3);
      };
      const Maker text = [=](std::int64_t row) { return fmt::format("a long text {}", draw(row, 4, own)); };
      return MadeTable(draw(0, 60, own), {{"n", number, type}, {"t", text, kString}}, 7);
    };
    const MadeTable child = table(2 * seed, kInt), parent = table(2 * seed + 1, kLong);
    for (const std::vector<std::string>& key : {std::vector<std::string>{"n"}, {"t"}, {"n", "t"}})
      CHECK(measure::measure_match(child, key, parent, key)->match ==
            doctest::Approx(match_by_nested_loop(child, parent, key)));
    CHECK_FALSE(measure::measure_match(child, {"n"}, parent, {"t"}));
  }
}

TEST_CASE("a large parent is searched in part, with or without bounds") {
  for (const bool has_bounds : {true, false}) {
    const std::int64_t rows = has_bounds ? 500'000'000 : 30'000'000;
    const MadeTable parent(rows, {{"id", [](std::int64_t row) { return 2 * row; }, kLong, has_bounds}}, 500'000);
    const MadeTable child(1'000'000'000, {{"id", drawn(4 * rows)}});
    const double match = measure::measure_match(child, {"id"}, parent, {"id"})->match;
    CHECK(std::abs(match - 0.25) < 0.08);
    CHECK(parent.rows_read + child.rows_read < 3'000'000);
  }
}

}  // namespace
}  // namespace joinsim::describe
