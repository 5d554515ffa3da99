#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/error.h"
#include "core/text.h"
#include "sql/analyze.h"

// Queries too long for a case file. The rest of the language is in tests/queries/sql.
namespace joinsim::sql {
namespace {

void analyze_over_open_table(const std::string& query) {
  const CatalogTable table{.name = "t", .columns = {{"k", kLong}}, .is_open = true};
  analyze(query, {{std::make_shared<CatalogTable>(table)}}, {});
}

/// `pattern` that many times, with its number in place of {0} and the next one in place of {1}.
std::string repeated(const std::string& pattern, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

void check_refused(const std::string& query, const char* limit) {
  CHECK_THROWS_WITH_AS(analyze_over_open_table(query), doctest::Contains(limit), InputError);
}

}  // namespace

TEST_CASE("deep nesting of any kind is refused before it can overflow the stack") {
  constexpr int kDeep = 5000;
  for (const std::string& query :
       {"SELECT " + repeated("(", kDeep) + "1", "SELECT 1" + repeated(" + 1", kDeep) + " FROM t",
        "SELECT " + repeated("- ", kDeep) + "k FROM t", "SELECT " + repeated("NOT ", kDeep) + "true FROM t",
        "SELECT " + repeated("abs(", kDeep), "SELECT " + repeated("CASE WHEN ", kDeep),
        "SELECT k" + repeated("::int", kDeep) + " FROM t", repeated("SELECT * FROM (", kDeep),
        "SELECT * FROM " + repeated("(", kDeep), repeated("WITH w AS (", kDeep),
        "SELECT 1 FROM t" + repeated(" LATERAL VIEW explode(array(1)) v{0}", kDeep),
        "FROM t" + repeated(" |> WHERE k > {0}", kDeep), "FROM t |> SET k = 0" + repeated(", k = k + {0}", kDeep),
        "TABLE t" + repeated(" EXCEPT ALL TABLE t", kDeep), "FROM t" + repeated(" UNPIVOT (k FOR n{0} IN (k))", kDeep),
        "SELECT 1 FROM t GROUP BY " + repeated("GROUPING SETS (", kDeep), "SELECT NULL::" + repeated("array<", kDeep),
        "SELECT " + repeated("sum(k) OVER (ORDER BY ", kDeep), repeated("CREATE VIEW v{0} AS SELECT 1;", kDeep)}) {
    CAPTURE(query.substr(0, 40));
    check_refused(query, "deeper than the limit of 200");
  }
  CHECK_NOTHROW(analyze_over_open_table("SELECT " + repeated("(", 150) + "k" + repeated(")", 150) + " FROM t"));
}

TEST_CASE("a long list of conditions is not deep") {
  CHECK_NOTHROW(analyze_over_open_table("SELECT k FROM t WHERE k = -1" + repeated(" OR k = {0}", 1000)));
}

TEST_CASE("a query may have 249 joins") {
  CHECK_NOTHROW(analyze_over_open_table("SELECT 1 FROM t" + repeated(", t t{0}", 249)));
  check_refused("SELECT 1 FROM t" + repeated(", t t{0}", 250), "limit of 249 joins");
}

TEST_CASE("each use of a WITH name counts as a table read, so that doubling is cut short") {
  check_refused("WITH w0 AS (SELECT k FROM t)" +
                    repeated(", w{1} AS (SELECT k FROM w{0} UNION ALL SELECT k FROM w{0})", 40) + " SELECT k FROM w40",
                "limit of 250 tables and subqueries");
}

TEST_CASE("a short text cannot make a huge plan") {
  CHECK_NOTHROW(analyze_over_open_table("SELECT 1 FROM t GROUP BY CUBE (k" + repeated(", k + {0}", 11) + ")"));
  check_refused("SELECT 1 FROM t GROUP BY CUBE (k" + repeated(", k + {0}", 29) + ")", "limit of 4096 grouping sets");
  check_refused("SELECT 1 FROM t GROUP BY k" + repeated(", ROLLUP (k + {0})", 30), "limit of 4096 grouping sets");
  check_refused("SELECT " + repeated("(", 40) + "true" + repeated(" BETWEEN false AND true)", 40), "of its own parts");
  check_refused("SELECT 1" + repeated(" UNION SELECT {0}", 2000), "limit of 2000 SELECTs");
  check_refused("FROM t PIVOT (sum(k)" + repeated(", sum({0})", 100) + " FOR k IN (-1" + repeated(", {0}", 100) + "))",
                "limit of 10000 columns");
  check_refused("WITH RECURSIVE r(s) AS (SELECT 'a' UNION ALL SELECT s || s FROM r) TABLE r", "limit of 16 MiB");
}

TEST_CASE("aliases that each read the last one twice are computed in turn") {
  CHECK_NOTHROW(analyze_over_open_table("SELECT k AS v0" + repeated(", v{0} + v{0} AS v{1}", 100) + " FROM t"));
}

// Ten to a table, since one wide table takes long to analyse.
TEST_CASE("a query may name 500 columns that nobody described") {
  Catalog catalog;
  for (int i = 0; i <= 50; ++i)
    catalog.tables.push_back(
        std::make_shared<CatalogTable>(CatalogTable{.name = fmt::format("t{}", i), .is_open = true}));
  const std::string select = "SELECT a, b, c, d, e, f, g, h, i, j FROM t";
  const std::string query = repeated(select + "{0} UNION ALL ", 50) + select + "50";
  CHECK_THROWS_WITH_AS(analyze(query, catalog, {}), doctest::Contains("limit of 500 undescribed columns"), InputError);
}

TEST_CASE("a query's text is at most 1 MiB") {
  const std::string query = "SELECT k FROM t";
  CHECK_NOTHROW(analyze_over_open_table(query + std::string((1 << 20) - query.size(), ' ')));
  check_refused(query + std::string(1 << 20, ' '), "limit of 1 MiB");
}

}  // namespace joinsim::sql
