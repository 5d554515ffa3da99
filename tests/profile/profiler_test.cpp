#include "profile/profiler.h"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "core/murmur3.h"
#include "random_query.h"

namespace joinsim::profile {
namespace {

/// Whether the profile's count is within 10%, and chance, of the rows that really come out.
bool counts_truly(const scenario::Document& document) {
  const prepare::Prepared prepared = prepare::prepare(document.load());
  const NodePtr plan = prepare::initial_plan(prepared);
  const auto actual = static_cast<double>(exec::execute(prepared.scenario, plan).table.rows);
  return std::abs(Profiler(prepared.scenario).rows(plan) - actual) <= 0.1 * actual + 4 * std::sqrt(actual) + 1;
}

}  // namespace

TEST_CASE("random joins are counted as the executor finds them") {
  // In query 162 an anti join on `a.v < b.v` leaves mostly large values of a.v, which a later filter then tests.
  const std::set<std::uint64_t> known_misses{162};
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const scenario::Document document = RandomQuery(seed).scenario(300);
    CHECK_MESSAGE(counts_truly(document) != known_misses.contains(seed), seed, ": ", document.load().query);
  }
}

TEST_CASE("trials that share their profiles get the rows that each would get alone") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const scenario::Document document = RandomQuery(seed).scenario(300);
    const auto shared = std::make_shared<ProfileCache>(prepare::prepare(document.load()).scenario);
    for (const auto& [key, value] : {std::pair("strategy", "broadcast"), std::pair("strategy", "merge"),
                                     std::pair("spark.sql.adaptive.enabled", "false")}) {
      const prepare::Prepared prepared = prepare::prepare(document.with(key, value).load());
      REQUIRE(shared->suits(prepared.scenario));
      Profiler sharing(prepared.scenario, shared), alone(prepared.scenario);
      for_each_node(prepare::initial_plan(prepared),
                    [&](const NodePtr& node) { CHECK(sharing.rows(node) == alone.rows(node)); });
    }
    scenario::Scenario larger = shared->scenario();
    ++larger.tables[0].rows;
    CHECK(!shared->suits(larger));
  }
}

TEST_CASE("columns that depend on each other are counted as the executor finds them") {
  const scenario::Document tables = scenario::Document::parse(R"({"tables": {
    "days": {"rows": 700, "columns": {"day": {"type": "date", "unique": true}, "week": {"type": "int", "repeat": 7}}},
    "prices": {"rows": 4000, "columns": {"store": {"distinct": 300}, "sku": {"distinct": 5000}}},
    "spans": {"rows": 500, "columns": {"first": {"distinct": 100000}, "last": {"after": "first", "by": [1, 40]}}},
    "sales": {"rows": 60000, "references": [{"columns": ["store", "sku"], "table": "prices", "match": 0.8}], "columns": {
      "store": "bigint", "sku": "bigint", "day": {"type": "date", "distinct": 60}, "at": {"distinct": 100000},
      "flag": {"type": "string", "width": 1}, "buyer": {"distinct": 30000}, "hot": {"distinct": 700, "values": {"3": 0.6}, "nulls": 0.1}}}}, "query": "SELECT * FROM days"})");
  for (const char* query :
       {"SELECT * FROM sales JOIN days USING (day) WHERE week = 2",
        "SELECT * FROM sales JOIN prices USING (store, sku)",
        "SELECT * FROM sales LEFT ANTI JOIN prices USING (store, sku)",
        "SELECT * FROM sales JOIN spans ON at BETWEEN first AND last",
        "SELECT * FROM sales LEFT ANTI JOIN spans ON at BETWEEN first AND last",
        "SELECT * FROM sales a JOIN sales b USING (buyer)",
        "SELECT DISTINCT s.day, week FROM sales s JOIN days d ON s.day = d.day",
        "SELECT buyer, day FROM sales GROUP BY buyer, day", "SELECT DISTINCT flag, day FROM sales",
        "SELECT * FROM sales WHERE flag IS NOT NULL", "SELECT * FROM days WHERE week NOT IN (SELECT hot FROM sales)",
        "SELECT * FROM days WHERE week < 5 OR EXISTS (SELECT 1 FROM prices WHERE sku = week * 40)",
        R"(SELECT * FROM (SELECT hot, floor(rand() * 8) salt FROM sales) LEFT JOIN
           (SELECT DISTINCT week hot, explode(sequence(0, 7)) salt FROM days) USING (hot, salt))"}) {
    CHECK_MESSAGE(counts_truly(tables.with("query", query)), std::string(query));
  }
}

TEST_CASE("a runtime filter does not change what its join puts out") {
  const auto document = shop("SELECT * FROM orders JOIN customers USING (customer_id) WHERE segment = 3",
                             {{"tables.orders.scale", "10"},
                              {"tables.customers.stats.size", "1MB"},
                              {"spark.sql.autoBroadcastJoinThreshold", "-1"}});
  const sim::Prediction filtered = predicted(document),
                        plain = predicted(document.with("spark.sql.optimizer.runtime.bloomFilter.enabled", "false"));
  CHECK(filtered.output_rows == doctest::Approx(plain.output_rows));
  CHECK(filtered.shuffle_bytes < plain.shuffle_bytes * 0.2);
}

TEST_CASE("a small domain lands where Spark's hash puts each value") {
  const Attribute key{1, "k", kLong};
  Distribution values = uniform(kLong, 1, 1, 100);
  values.nulls = 1;
  values.tidy();
  const scenario::Scenario scenario;
  Context context{scenario};
  std::vector<double> expected(200);
  expected[42] = 1e6;
  for (std::int64_t value = 1; value <= 100; ++value)
    expected[murmur3::partition_of(murmur3::hash(value, kLong), 200)] += 1e4;
  const auto actual = hash_partition_rows({{{2e6, {{1, {share(values), 1}}}}}}, {{column(key)}}, 200, context).rows;
  for (std::size_t p = 0; p < expected.size(); ++p) CHECK(actual[p] == doctest::Approx(expected[p]));
}

}  // namespace joinsim::profile
