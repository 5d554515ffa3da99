#include <doctest/doctest.h>

#include <atomic>
#include <map>
#include <set>

#include "core/memory_files.h"
#include "core/resources.h"
#include "data/generate.h"
#include "data/parallel.h"
#include "scenario/complete.h"
#include "scenario/document.h"

namespace joinsim::data {
namespace {

using doctest::Approx;

scenario::Scenario completed(std::string_view text) {
  scenario::Scenario scenario = scenario::Document::parse(text).load();
  scenario::complete(scenario, {});
  return scenario;
}

const scenario::Scenario& shop() {
  static const scenario::Scenario scenario = completed(R"({
    "tables": {
      "prices": {"rows": 1000, "columns": {"store": {"repeat": 10}, "sku": {"type": "string", "unique": true, "width": 9}}},
      "sales": {
        "rows": 100000,
        "references": [{"columns": ["store", "sku"], "table": "prices", "match": 0.8}],
        "columns": {
          "store": "bigint", "sku": "string",
          "id": {"unique": true, "min": 5, "step": 90000000000001},
          "hot": {"distinct": 20000, "nulls": 0.1, "values": {"17": 0.3}},
          "ranked": {"distinct": 100, "zipf": 1},
          "region": {"type": "string", "values": {"RU": 0.25, "EU": 0.75}},
          "start": {"type": "date", "distinct": 30},
          "end": {"type": "date", "after": "start", "by": [1, 3]},
          "note": {"type": "string", "width": 20}}}},
    "query": "SELECT 1"})");
  return scenario;
}

Column generated(const std::string& table, const std::string& column, std::uint64_t seed = 0) {
  return generate(shop(), *shop().find(table), *shop().find(table)->find(column), seed);
}

std::map<Value, double> shares_of(const Column& column) {
  std::map<Value, double> shares;
  for (std::size_t row = 0; row < column.size; ++row) shares[column.at(row)] += 1.0 / static_cast<double>(column.size);
  return shares;
}

}  // namespace

TEST_CASE("generated columns follow their descriptions") {
  CHECK(generated("sales", "id").at(99'999) == Value(5 + 99'999 * 90'000'000'000'001));
  CHECK(generated("prices", "store").at(25) == Value(3L));
  CHECK(generated("prices", "sku").at(41) == Value("000000042"));
  CHECK(std::get<std::string>(generated("sales", "note").at(7)).size() == 20);
  auto hot = shares_of(generated("sales", "hot")), ranked = shares_of(generated("sales", "ranked"));
  CHECK(hot[Value()] == Approx(0.1).epsilon(0.005));
  CHECK(hot[17L] == Approx(0.3).epsilon(0.005));
  constexpr double kHundredthHarmonic = 5.1874;
  for (const std::int64_t rank : {1, 2, 3, 10, 100}) {
    CHECK(ranked[rank] == Approx(1 / kHundredthHarmonic / static_cast<double>(rank)).epsilon(0.003));
  }
  const Column start = generated("sales", "start"), end = generated("sales", "end");
  std::set<int> lengths;
  for (std::size_t row = 0; row < start.size; ++row)
    lengths.insert(end.as<std::int32_t>()[row] - start.as<std::int32_t>()[row]);
  CHECK(lengths == std::set{1, 2, 3});
}

TEST_CASE("the columns of a reference name one row of the other table, at the given rate") {
  const Table prices{{}, {generated("prices", "store"), generated("prices", "sku")}, 1000};
  const Table sales{{}, {generated("sales", "store"), generated("sales", "sku")}, 100'000};
  std::set<std::vector<Value>> keys;
  for (std::size_t row = 0; row < prices.rows; ++row) keys.insert(prices.row(row));
  double matched = 0;
  for (std::size_t row = 0; row < sales.rows; ++row) matched += keys.contains(sales.row(row)) ? 1 : 0;
  CHECK(matched == Approx(80'000).epsilon(0.01));
}

TEST_CASE("rows depend on the seed, and not on the threads") {
  const auto bytes_with = [](int threads, std::uint64_t seed) {
    const UseResources resources(threads);
    const Column column = generated("sales", "ranked", seed);
    return std::vector(column.as<std::int64_t>(), column.as<std::int64_t>() + column.size);
  };
  CHECK(bytes_with(1, 7) == bytes_with(4, 7));
  CHECK(bytes_with(1, 7) != bytes_with(0, 8));
}

TEST_CASE("parallel_for runs each task once, nests, and rethrows the first error") {
  const UseResources resources(4);
  std::vector<std::atomic<int>> runs(5000);
  parallel_for(50, [&](std::size_t i) { parallel_for(100, [&](std::size_t j) { ++runs[i * 100 + j]; }); });
  CHECK(std::count(runs.begin(), runs.end(), 1) == 5000);
  const auto fail_from_700 = [](std::size_t task) {
    if (task >= 700) throw InputError("", std::to_string(task));
  };
  CHECK_THROWS_WITH(parallel_for(5000, fail_from_700), "700");
}

}  // namespace joinsim::data
