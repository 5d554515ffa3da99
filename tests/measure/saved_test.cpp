#include <doctest/doctest.h>

#include <numeric>

#include "core/memory_files.h"
#include "describe/made_tables.h"
#include "measure/real_table.h"
#include "measure/saved_tables.h"
#include "measure/table_cache.h"
#include "profile/table.h"
#include "refusal.h"

namespace joinsim::measure {
namespace {

std::vector<scenario::Column> all_columns(const MeasuredTable& table) {
  std::vector<std::size_t> places(table.outline().columns.size());
  std::iota(places.begin(), places.end(), 0);
  return table.columns(places);
}

scenario::Table measured_events() {
  using describe::draw;
  const auto measured = measure_rows(
      describe::made(
          "events", 1500,
          {{"id", describe::counting},
           {"kind", describe::in_turn({"it's \"quoted\"", " spaced ", "", "null", "é\n"}), kString},
           {"token", describe::uuids(1), kString},
           {"at", [](std::int64_t row) { return 1'700'000'000'000'001 + draw(row, 40) * 1'000'003; }, kTimestamp},
           {"ratio", [](std::int64_t row) { return row % 3 == 0 ? std::nan("") : 1.0 / 3; }, kDouble},
           {"price", [](std::int64_t row) { return static_cast<Int128>(draw(row, 90'000)); },
            *parse_type("decimal(20,2)")},
           {"nothing", [](std::int64_t) { return Value(); }},
           {"tags", [](std::int64_t row) { return Nested(std::vector<Value>(row % 3, Value("x"))); },
            array_of(kString)}})
          .stored);
  scenario::Table table = measured->outline();
  table.name = "Events";
  table.columns = all_columns(*measured);
  return table;
}

std::vector<scenario::Column> reopened(const std::string& text, const std::string& table = "events") {
  const auto files = std::make_shared<MemoryFiles>();
  files->put("saved", text);
  return all_columns(*open_saved({files, "saved"}, table, *TimeZone::named("Asia/Tokyo")));
}

}  // namespace

TEST_CASE("saved measurements open as they were") {
  const scenario::Table table = measured_events();
  const std::vector<scenario::Column> columns = reopened(saved_text({&table, 1}), "sales.events");
  REQUIRE(columns.size() == table.columns.size());
  const scenario::Scenario nothing;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const scenario::Column &before = table.columns[i], &after = columns[i];
    INFO(before.name);
    CHECK(after.type == before.type);
    REQUIRE(after.values.size() == before.values.size());
    for (std::size_t k = 0; k < after.values.size(); ++k) {
      CHECK(same_value(after.values[k].first, before.values[k].first));
      CHECK(after.values[k].second == doctest::Approx(before.values[k].second));
    }
    const profile::Distribution old = profile::column_distribution(nothing, table, before);
    const profile::Distribution read = profile::column_distribution(nothing, table, after);
    CHECK(read.nulls == doctest::Approx(old.nulls));
    CHECK(read.distinct(table.rows) == doctest::Approx(old.distinct(table.rows)).epsilon(1e-4));
    CHECK(read.mean_length(1) == doctest::Approx(old.mean_length(1)));
    if (before.measurement && before.measurement->cells)
      CHECK(after.measurement->cells->of_rows == before.measurement->cells->of_rows);
  }
}

TEST_CASE("foreign, newer and damaged measurements get one clear error") {
  const scenario::Table table = measured_events();
  const std::string text = saved_text({&table, 1});
  const auto refusal = [](const std::string& bytes, const char* name = "events") {
    return refusal_of([&] { reopened(bytes, name); });
  };
  CHECK(refusal("a,b\n1,2\n").c_str() == doctest::Contains("saved: it does not hold measurements"));
  CHECK(refusal("{\"joinsim_measurements\":2}\n").c_str() == doctest::Contains("Use a newer joinsim"));
  CHECK(refusal(text, "orders").c_str() == doctest::Contains("it has no table 'orders'"));
  CHECK(refusal(text.substr(0, text.size() / 2)).c_str() == doctest::Contains("saved: it is damaged"));
  // Any other exception, or a crash, fails the test.
  int refused = 0;
  for (std::int64_t seed = 0; seed < 60; ++seed) {
    std::string changed = text;
    changed[describe::draw(seed, std::ssize(text))] = "09-,[\"x"[describe::draw(seed, 7)];
    refused += refusal(changed) != "no refusal" ? 1 : 0;
  }
  CHECK(refused > 10);
}

TEST_CASE("a file is opened once, and again when it has changed or been forgotten") {
  const auto files = std::make_shared<MemoryFiles>();
  files->put("t.csv", "k\n1\n");
  TableCache cache;
  const auto request = [&] {
    scenario::Scenario scenario;
    scenario.query = "SELECT * FROM t";
    scenario.tables = {{.name = "t", .path = Location{files, "t.csv"}}, {.name = "u", .path = Location{files, "none"}}};
    cache.forget_unused();
    cache.open(scenario);
    return scenario.tables[0].measured;
  };
  const auto first = request();
  CHECK(request() == first);
  cache.forget_unused();
  CHECK(request() != first);
  files->put("t.csv", "k\n2\n");
  CHECK(all_columns(*request())[0].values[0].first == Value(2L));
}

}  // namespace joinsim::measure
