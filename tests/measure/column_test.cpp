#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "data/sampling.h"
#include "describe/made_tables.h"
#include "measure/baskets.h"
#include "measure/column_figures.h"
#include "profile/measured_column.h"

namespace joinsim::measure {
namespace {

using describe::draw;
using describe::MadeColumn;
using describe::MadeTable;

constexpr std::int64_t kRows = 200'000;

std::vector<MadeColumn> shapes() {
  const auto unit = [](std::int64_t row) { return random_unit(7, row); };
  return {
      {"dense key", describe::counting, kLong, true},
      {"sparse key in runs", [](std::int64_t row) { return row / 32 * 32 + row / 4 % 8; }, kLong, true},
      {"huge ids", [](std::int64_t row) { return static_cast<std::int64_t>(random_bits(1, row) >> 1); }},
      {"foreign key", describe::drawn(30'000)},
      {"foreign key that is seldom reused", describe::drawn(2'000'000)},
      {"foreign key in baskets", [](std::int64_t row) { return draw(row / 10, 15'000); }},
      {"hot key", [](std::int64_t row) { return draw(row, 3) == 0 ? 17 : draw(row, 20'000); }},
      {"with NULL", [](std::int64_t row) { return draw(row, 4) == 0 ? Value() : Value(draw(row, 5000)); }},
      {"long tail", [=](std::int64_t row) { return -100 * std::log(1 - unit(row)); }, kDouble},
      {"cents", [](std::int64_t row) { return static_cast<Int128>(draw(row, 20'000)); }, *parse_type("decimal(9,2)")},
      {"sorted days", [](std::int64_t row) { return 19'000 + row / 100; }, kDate, true},
      {"days with a far end",
       [](std::int64_t row) { return draw(row, 500) == 0 ? 2'932'896 : 18'000 + draw(row, 2000); }, kDate},
      {"days as digits",
       [](std::int64_t row) { return 20'150'101 + draw(row, 8) * 10'000 + draw(row, 12) * 100 + draw(row, 28); }},
      {"names", [](std::int64_t row) { return fmt::format("name {}", draw(row, 8000)); }, kString},
  };
}

/// Holds the figures to the plain truth: every row, sorted.
void check_figures(const MadeColumn& made, std::size_t rows_read, double count_error, double share_error) {
  const MadeTable table(kRows, {made}, 2000);
  const std::vector<std::size_t> first{0};
  Footers footers{.rows = table.layout().pieces};
  for (std::size_t piece = 0; piece < footers.rows.size(); ++piece) footers.bounds.push_back(table.bounds(piece, 0));
  const data::Column read = table.read(sample_stretches(table.layout(), rows_read, kRows), first).columns[0];
  const scenario::Column measured = measure_column(made.name, read, kRows, footers);
  const profile::Distribution values = profile::measured_distribution(measured, kRows);

  std::vector<Value> truth;
  for (std::int64_t row = 0; row < kRows; ++row) {
    if (Value value = made.make(row); !is_null(value)) truth.push_back(std::move(value));
  }
  std::ranges::sort(truth);
  const auto distinct = static_cast<double>(std::set(truth.begin(), truth.end()).size());
  INFO(made.name, ", from ", rows_read, " rows");
  CHECK(values.distinct(kRows) == doctest::Approx(distinct).epsilon(count_error));
  CHECK(std::abs(values.nulls - (1 - static_cast<double>(truth.size()) / kRows)) < share_error);
  CHECK(is_unique(measured, kRows) == (distinct == kRows));
  CHECK(measured.measurement->is_sorted == made.has_bounds);
  for (std::size_t i = truth.size() / 37; i < truth.size() && made.type.has_fixed_width(); i += truth.size() / 37) {
    const auto below = static_cast<double>(std::ranges::lower_bound(truth, truth[i]) - truth.begin());
    CHECK(std::abs(values.share_below(to_number(truth[i], made.type)) - below / kRows) < share_error);
  }
}

}  // namespace

TEST_CASE("a column's figures agree with its sorted rows") {
  for (const MadeColumn& made : shapes()) check_figures(made, kRows, 0.04, 0.015);
}

TEST_CASE("a tenth of the rows gives nearly the same figures") {
  for (const MadeColumn& made : shapes()) check_figures(made, kRows / 10, 0.15, 0.035);
}

TEST_CASE("a small domain is listed exactly, and odd values do no harm") {
  const std::vector<Value> keys{1L, Value(), 1L, 9L};
  const scenario::Column small = measure_column("k", data::Column::of(kLong, keys), 4);
  CHECK(small.nulls == 0.25);
  CHECK(small.values == std::vector<std::pair<Value, double>>{{1L, 0.5}, {9L, 0.25}});

  std::vector<Value> odd{std::nan(""), HUGE_VAL, -HUGE_VAL, 1e300, -0.0};
  for (int i = 0; i < 3000; ++i) odd.emplace_back(i / 7.0);
  const auto rows = static_cast<double>(odd.size());
  const profile::Distribution values =
      profile::measured_distribution(measure_column("x", data::Column::of(kDouble, odd), rows), rows);
  CHECK(values.share_below(500) == doctest::Approx(1).epsilon(0.01));
  CHECK(values.share_below(1500 / 7.0) == doctest::Approx(0.5).epsilon(0.02));
}

TEST_CASE("partitions are counted from the footers") {
  Footers footers;
  for (std::int64_t day = 0; day < 3000; ++day) {
    footers.bounds.push_back({day == 0 ? Value() : Value(day)});
    footers.rows.push_back(day < 1500 ? 100 : 300);
  }
  const scenario::Column days = measure_partition_column("day", kDate, footers);
  const profile::Distribution values = profile::measured_distribution(days, 600'000);
  CHECK(days.nulls == doctest::Approx(100 / 600'000.0));
  CHECK(values.distinct(600'000) == doctest::Approx(2999));
  CHECK(values.share_below(1500) == doctest::Approx(0.25).epsilon(0.01));
}

TEST_CASE("the lines of an order are a basket, and independent rows are not") {
  const MadeTable lines(6000, {{"customer", [](std::int64_t row) { return draw(row / 6, 3000); }},
                               {"order", [](std::int64_t row) { return row / 6; }},
                               {"item", describe::drawn(2000)},
                               {"currency", [](std::int64_t) { return 1L; }}});
  const Baskets baskets = find_baskets(read_whole(lines, {"customer", "order", "item", "currency"}));
  CHECK(baskets.key == 1);
  CHECK(baskets.agreeing == std::vector<std::size_t>{0});
  CHECK(baskets.rows == 6);
  CHECK(find_baskets(read_whole(lines, {"customer", "item", "currency"})).agreeing.empty());
}

TEST_CASE("stretches come in order, within their pieces and their budget") {
  for (std::int64_t seed = 0; seed < 200; ++seed) {
    data::Layout layout;
    for (std::int64_t i = 0; i <= draw(seed, 300); ++i)
      layout.pieces.push_back(1 + draw(seed * 1000 + i, 1 + draw(seed, 50'000)));
    const std::size_t wanted = 1 + draw(seed, 100'000), budget = draw(seed, 200'000);
    std::size_t rows = 0, decoded = 0;
    data::Stretch last;
    for (const data::Stretch& stretch : sample_stretches(layout, wanted, budget)) {
      const std::size_t start = stretch.piece == last.piece ? last.first + last.rows : 0;
      REQUIRE((stretch.piece >= last.piece && stretch.first >= start));
      REQUIRE(stretch.first + stretch.rows <= layout.pieces.at(stretch.piece));
      rows += stretch.rows;
      decoded += stretch.first + stretch.rows - start;
      last = stretch;
    }
    CHECK(rows <= wanted);
    CHECK(2 * rows >= std::min(wanted, layout.rows()));
    CHECK(decoded <= rows + budget);
  }
}

}  // namespace joinsim::measure
