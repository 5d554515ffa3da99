#include "sql/analyze.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "plan/evaluate.h"
#include "plan/print.h"

namespace joinsim::sql {
namespace {

Catalog two_tables() {
  const CatalogTable orders{
      .name = "shop.orders",
      .columns = {{"id", kLong}, {"customer_id", kInt}, {"amount", {Kind::Decimal, 10, 2}}, {"day", kDate}},
      .is_open = true,
      .file_bytes = GiB};
  const CatalogTable customers{
      .name = "customers", .columns = {{"customer_id", kLong}, {"name", kString}}, .is_open = true, .file_bytes = MiB};
  return {{std::make_shared<CatalogTable>(orders), std::make_shared<CatalogTable>(customers)}};
}

std::string schema_of(const std::string& query) {
  return joined(analyze(query, two_tables(), {}).plan->output, ", ",
                [](const Attribute& column) { return column.name + " " + to_string(column.type); });
}

std::string error_of(const std::string& query) {
  try {
    analyze(query, two_tables(), {});
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string value_of(const std::string& expression, bool ansi = true) {
  const ExprPtr expr =
      analyze("SELECT " + expression + " FROM orders", two_tables(), {ansi}).plan->as<Project>()->items[0].expr;
  return format_value(evaluate(*expr, {}, ansi), expr->type);
}

std::string repeat(const std::string& text, int times) { return joined(std::vector<std::string>(times, text), ""); }

}  // namespace

TEST_CASE("results have Spark's names and types") {
  for (const auto& [query, schema] : std::vector<std::pair<std::string, std::string>>{
           {"select * from ORDERS join customers using (Customer_ID)",
            "customer_id int, id bigint, amount decimal(10,2), day date, name string"},
           {"SELECT customer_id FROM orders FULL JOIN customers USING (customer_id)", "customer_id bigint"},
           {"SELECT * FROM shop.orders o LEFT ANTI JOIN customers c ON o.id = c.customer_id",
            "id bigint, customer_id int, amount decimal(10,2), day date"},
           {"SELECT sum(amount), avg(amount) mean, count(*) FROM orders GROUP BY day",
            "sum(amount) decimal(20,2), mean decimal(14,6), count(1) bigint"},
           {"SELECT amount * 2 a, amount / 3 b, id / 2 c, day + 1 d FROM orders",
            "a decimal(12,2), b decimal(14,6), c double, d date"},
           {"WITH t (a) AS (SELECT customer_id FROM orders UNION ALL SELECT 1.5 FROM customers) SELECT * FROM t",
            "a decimal(11,1)"},
           {"SELECT * EXCEPT (amount, day), `n` FROM orders LATERAL VIEW explode(sequence(1, 3)) s AS n -- note",
            "id bigint, customer_id int, n int, n int"},
           {"SELECT day, rank() OVER (ORDER BY sum(amount)) r FROM orders GROUP BY 1 ORDER BY max(id)",
            "day date, r int"}}) {
    CHECK(schema_of(query) == schema);
  }
}

TEST_CASE("expressions follow Spark's rules") {
  for (const auto& [expression, value] : std::vector<std::pair<std::string, std::string>>{
           {"1 + 2 * 3", "7"},
           {"7 / 2", "3.5"},
           {"2.0 / 3", "0.666667"},
           {"pmod(-7, 3)", "2"},
           {"-7 % 3", "-1"},
           {"floor(-1.5)", "-2"},
           {"NULL AND false", "false"},
           {"NULL OR false", "null"},
           {"1 IN (2, NULL)", "null"},
           {"NULL <=> NULL", "true"},
           {"'a_c' LIKE 'a\\_%'", "true"},
           {"'é' LIKE '_'", "true"},
           {"'10' = 10", "true"},
           {"CAST('NaN' AS double) > 1e308", "true"},
           {"DATE '2024-01-31' + INTERVAL 1 MONTH", "2024-02-29"},
           {"date_trunc('week', DATE '2024-01-07')", "2024-01-01 00:00:00"},
           {"CASE 2 WHEN 1 THEN 1 / 0 ELSE 5 END", "5.0"},
           {"CAST(1.25 AS decimal(3,1))", "1.3"}}) {
    CHECK(value_of(expression) == value);
  }
  CHECK_THROWS_AS(value_of("2147483647 + 1"), InputError);
  CHECK(value_of("2147483647 + 1", false) == "-2147483648");
  CHECK(value_of("CAST('x' AS int)", false) == "null");
}

TEST_CASE("an undescribed column is assumed in the largest table, with the type that its use implies") {
  const Analysis analysis = analyze(
      "SELECT * FROM customers c JOIN orders o ON c.region_id = o.region_id WHERE status = 'open'", two_tables(), {});
  REQUIRE(analysis.undescribed.size() == 3);
  CHECK(analysis.undescribed[2].first == TableColumn{"shop.orders", "status"});
  CHECK(analysis.undescribed[2].second == kString);
  CHECK(analysis.equated.at(0).first == TableColumn{"customers", "region_id"});
  CHECK(analyze("SELECT /*+ REPARTITION(8, store) */ * FROM orders", two_tables(), {}).undescribed.size() == 1);
}

TEST_CASE("hints rise to the nearest join, and the first listed wins") {
  const Analysis analysis = analyze(
      "SELECT /*+ MAPJOIN(c), MERGE(c), BROADCAST(orders), BRODCAST(o) */ 1 FROM (SELECT /*+ SHUFFLE_HASH */ * FROM "
      "orders) o, customers c",
      two_tables(), {});
  const Join& join = *analysis.plan->child()->as<Join>();
  CHECK(join.left_hint == Strategy::ShuffleHash);
  CHECK(join.right_hint == Strategy::Broadcast);
  CHECK(analysis.warnings.size() == 3);
  CHECK(std::ranges::any_of(analysis.warnings, [](const Warning& found) {
    const auto* unknown = std::get_if<warning::UnknownHint>(&found);
    return unknown != nullptr && unknown->hint == "BRODCAST";
  }));
}

TEST_CASE("a bad query gets its place and a likely fix") {
  for (const auto& [query, message] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT amuont FROM orders", "line 1, column 8: there is no column 'amuont'. Did you mean 'amount'?"},
           {"SELECT *\nFROM custmers", "line 2, column 6: there is no table 'custmers'. Did you mean 'customers'?"},
           {"SELECT * FORM orders", "Is 'FORM' meant to be FROM?"},
           {"SELECT customer_id FROM orders, customers", "could be any of 2 columns"},
           {"SELECT id, count(*) FROM orders", "'id' is neither grouped nor aggregated"},
           {"SELECT id FROM orders INTERSECT SELECT 1 FROM customers", "does not support INTERSECT"},
           {"SELECT * FROM orders WHERE day = 5", "types date and int do not go together"},
           {"SELECT * FROM orders o JOIN customers c ON rand() < 0.5", "random value in a join condition"},
           {"SELECT 'open FROM orders", "never ends"},
           {"SELECT " + repeat("(", 5000) + "1", "deeper than the limit of 200"},
           {"SELECT 1" + repeat(" + 1", 5000) + " FROM orders", "deeper than the limit of 200"},
           {"SELECT 1 FROM orders" + repeat(", orders", 5000), "limit of 249 joins"}}) {
    const std::string error = error_of(query);
    CHECK_MESSAGE(error.find(message) != std::string::npos, error);
  }
}

}  // namespace joinsim::sql
