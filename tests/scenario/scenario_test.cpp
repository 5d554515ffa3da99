#include <doctest/doctest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "refusal.h"
#include "scenario/complete.h"
#include "scenario/document.h"

using namespace joinsim;
using namespace joinsim::scenario;
using doctest::Approx;

namespace {

const char* const kSound = R"json({
  "tables": {
    "orders": {"rows": "1M", "size": "20MB", "columns": {"customer_id": {"distinct": 2000, "values": {"900": 0.1}},
                                                        "amount": "double"}},
    "customers": {"rows": 1000, "columns": {"customer_id": {"unique": true}}}},
  "query": ["SELECT * FROM orders", "JOIN customers USING (customer_id)"]})json";

const char* const kSizesOnly =
    R"({"tables": {"orders": {"size": "1TB"}, "db.items": {"size": "500MB"}}, "query": "SELECT * FROM orders, items"})";

QueryUsage joining(const std::string& left, const std::string& right, const std::vector<std::string>& columns) {
  QueryUsage usage;
  for (const std::string& column : columns) {
    usage.undescribed.insert(usage.undescribed.end(), {{{left, column}, kLong}, {{right, column}, kLong}});
    usage.join_keys.push_back({{left, column}, {right, column}});
  }
  return usage;
}

Scenario completed(const Document& document, const QueryUsage& usage = {}) {
  Scenario scenario = document.load();
  complete(scenario, usage);
  return scenario;
}

}  // namespace

TEST_CASE("bad input names its place and the likely fix") {
  std::ifstream file(JOINSIM_ROOT "/tests/scenario/bad_input.json");
  for (const auto& bad : nlohmann::json::parse(file, nullptr, true, true)) {
    const std::string message = refusal_of([&] { completed(Document::parse(kSound).with(bad[0], bad[1].dump())); });
    CAPTURE(message);
    CHECK_MESSAGE(message.find(bad[2].get<std::string>()) != std::string::npos, bad.dump());
  }
}

TEST_CASE("broken JSON is refused, and comments and a byte-order mark are not") {
  for (const auto& bad :
       std::vector<std::pair<std::string, std::string>>{{"{\n\"a\": 1,\n}", "line 3, column 1"},
                                                        {"{\"a\": 1 \"b\": 2}", "comma"},
                                                        {"{'a': 1}", "double quotes"},
                                                        {R"({"a": {"b": 1, "b": 2}})", "a.b: this key"},
                                                        {std::string(100000, '['), "nest"},
                                                        {"\xFF\xFE{", "UTF-8"},
                                                        {"[]", "JSON object"},
                                                        {" ", "empty"}}) {
    const std::string message = refusal_of([&] { Document::parse(bad.first); });
    CHECK_MESSAGE(message.find(bad.second) != std::string::npos, message);
  }
  CHECK(Document::parse(std::string("\xEF\xBB\xBF// note\r\n") + kSound).json() == Document::parse(kSound).json());
}

TEST_CASE("an edit keeps the width of a row and the type of a column") {
  const Document base = Document::parse(kSound);
  CHECK(base.with("tables.orders.rows", "3M").load().tables[0].size == 60 * MiB);
  CHECK(base.with("tables.ORDERS.size", "10MB").load().tables[0].rows == 500000);
  CHECK(base.with("tables.orders.columns.amount.nulls", "5%").load().tables[0].columns[1].type == kDouble);
  const Document varied = base.with("variants", R"({
    "big": {"tables": {"orders": {"size": "40MB", "columns": {"amount": {"nulls": 0.1}}}}},
    "both": {"extends": "big", "conf": {"spark.executor.cores": 3}}})");
  const Scenario both = varied.variant("both").load();
  CHECK(both.tables[0].rows == 2e6);
  CHECK(both.tables[0].columns[1].type == kDouble);
  CHECK(both.conf.executor_cores() == 3);
  CHECK(varied.variant("big").variant_names().empty());
}

TEST_CASE("another release takes the nearest rules, and a key that Spark ignores gets a warning") {
  const Scenario old = Document::parse(kSound).with("spark", "3.1.2").with("spark.sql.shufle.partitions", "8").load();
  CHECK(old.conf.version() == SparkVersion::V3_5);
  CHECK_FALSE(old.conf.get(spark::kAdaptiveEnabled));
  REQUIRE(old.warnings.size() == 1);
  CHECK(std::get<warning::UnknownSetting>(old.warnings[0]).meant == "spark.sql.shuffle.partitions");
}

TEST_CASE("undescribed keys run from a foreign key to the smaller table's unique key") {
  const Scenario scenario = completed(Document::parse(kSizesOnly), joining("db.items", "orders", {"id"}));
  const Column &child = *scenario.tables[0].find("id"), &parent = *scenario.tables[1].find("id");
  CHECK(parent.pattern == Pattern::Sequence);
  CHECK(child.pattern == Pattern::Drawn);
  CHECK(child.distinct == scenario.tables[1].rows);
  CHECK(scenario.tables[0].files == 8192);

  const Scenario composite = completed(Document::parse(kSizesOnly), joining("orders", "db.items", {"a", "b"}));
  REQUIRE(composite.tables[0].references.size() == 1);
  CHECK(composite.tables[0].references[0].table_columns == std::vector<std::string>{"a", "b"});
}

TEST_CASE("a key whose type has too few values to be unique is drawn from them all") {
  for (const auto& [type, values] : {std::pair{"boolean", 2}, {"tinyint", 127}, {"decimal(3,0)", 999}}) {
    const Document narrow =
        Document::parse(kSizesOnly).with("tables.orders.columns.k", type).with("tables.db.items.columns.k", type);
    for (const Table& table : completed(narrow, joining("orders", "db.items", {"k"})).tables) {
      CHECK(table.find("k")->pattern == Pattern::Drawn);
      CHECK(table.find("k")->distinct == values);
    }
  }
}

TEST_CASE("a hot key alone leaves the other rows to the foreign-key rule") {
  const Document hot = Document::parse(kSizesOnly).with("tables.orders.columns.id.values.7", "1B rows");
  const Scenario scenario = completed(hot, joining("orders", "db.items", {"id"}));
  const Column& key = *scenario.tables[0].find("id");
  CHECK(key.values[0].second * scenario.tables[0].rows == Approx(1e9));
  CHECK(key.distinct == scenario.tables[1].rows);
}

TEST_CASE("a key's unit is that in which it is read") {
  const Document document = Document::parse(kSizesOnly);
  const auto unit = [&](const std::string& path, const char* value) {
    return document.with(path, value).unit_of(path);
  };
  CHECK(unit("tables.orders.rows", "1M") == Unit::Count);
  CHECK(unit("tables.orders.size", "1M") == Unit::Size);
  CHECK(unit("tables.orders.read_time", "1M") == Unit::Time);
  CHECK(unit("tables.orders.scale", "2") == Unit::Number);
  CHECK(unit("tables.orders.columns.files.nulls", "0.5") == Unit::Share);
  CHECK(unit("cluster.network", "1Gbit") == Unit::Rate);
  CHECK(unit("strategy", "merge") == std::nullopt);
}

TEST_CASE("nothing is said to be assumed about a table that the query does not read") {
  const auto assumed =
      completed(Document::parse(kSizesOnly).with("query", "SELECT orders_seen FROM items")).assumptions;
  CHECK(std::ranges::count(assumed, "tables.db.items.rows", &Assumption::key) == 1);
  CHECK(std::ranges::count(assumed, "tables.orders.rows", &Assumption::key) == 0);
}

TEST_CASE("scaling keeps match rates, and keeps a hot key matching") {
  const QueryUsage usage = joining("orders", "customers", {"customer_id"});
  const Scenario grown = completed(Document::parse(kSound).with("tables.customers.scale", "5"), usage);
  CHECK(grown.tables[0].rows == 1e6);
  CHECK(grown.tables[0].columns[0].distinct == 10000);

  Scenario small = Document::parse(kSound).load();
  scale_tables(small, 0.01);
  complete(small, usage);
  CHECK(small.tables[1].rows == 10);
  CHECK(small.tables[0].columns[0].distinct == 20);
  CHECK(to_number(small.tables[0].columns[0].values[0].first, kLong) <= 10);
}

TEST_CASE("a reference finds the other table's unique key") {
  const Scenario scenario = completed(Document::parse(kSound).with(
      "tables.orders.references", R"([{"columns": ["buyer"], "table": "Customers", "match": "98%", "nulls": 0.2}])"));
  CHECK(scenario.tables[0].references[0].table_columns == std::vector<std::string>{"customer_id"});
  CHECK(scenario.tables[0].find("buyer")->max == 1000);
  CHECK(scenario.tables[0].find("buyer")->nulls == 0.2);
}

TEST_CASE("a reference's range holds the other key's listed values, so that keys beyond it match nothing") {
  const Document listed = Document::parse(kSound)
                              .with("tables.customers.columns.customer_id.values.5000", "0.1")
                              .with("tables.orders.references", R"({"columns": "buyer", "table": "customers"})");
  CHECK(completed(listed).tables[0].find("buyer")->max == 5000);
}

TEST_CASE("an assumed column holds the constants that the query tests") {
  const QueryUsage usage{
      .undescribed = {{{"orders", "status"}, kString}, {{"orders", "day"}, kDate}},
      .compared_with = {{{"orders", "status"}, std::string("NEW")}, {{"orders", "day"}, std::int64_t{10000}}}};
  const Scenario scenario = completed(Document::parse(kSizesOnly), usage);
  CHECK(scenario.tables[0].find("status")->values[0].second == Approx(0.1));
  CHECK(scenario.tables[0].find("day")->min < 10000);
  CHECK(scenario.tables[0].find("day")->max > 10000);
}
