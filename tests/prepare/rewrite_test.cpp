#include "prepare/rewrite.h"

#include <doctest/doctest.h>

#include "core/error.h"
#include "random_query.h"

namespace joinsim::prepare {
namespace {

scenario::Document lopsided_tables(const std::string& query) {
  return scenario::Document::parse(R"({"tables": {
    "l": {"rows": 300, "columns": {"k": {"distinct": 60, "values": {"7": 0.4}, "nulls": 0.2}, "x": {"distinct": 500}, "d": {"type": "date", "distinct": 90}}},
    "r": {"rows": 50, "columns": {"k": {"distinct": 40, "values": {"7": 0.05}, "nulls": 0.1}, "lo": {"distinct": 500}, "hi": {"after": "lo", "by": [-5, 60]},
                                  "since": {"type": "date", "distinct": 90}}},
    "m": {"rows": 400, "columns": {"x": {"unique": true}, "y": {"distinct": 3}}}}, "query": ""})")
      .with("query", query);
}

std::vector<std::vector<Value>> rows_of(const scenario::Document& document) {
  const Prepared prepared = prepare(document.load());
  return sorted_rows(prepared.scenario, initial_plan(prepared));
}

/// Whether the rewrite is offered for this query. If it is, the SQL that it prints must give the same rows.
bool check_rewrite(const std::string& query, const char* rewrite, const char* version) {
  const scenario::Document original = lopsided_tables(query).with("spark", version);
  std::string rewritten;
  try {
    rewritten = prepare(original.with("rewrites.1", rewrite).load()).scenario.query;
  } catch (const InputError& error) {
    CHECK_MESSAGE(std::string(error.what()).starts_with("rewrites.1"), std::string(error.what()));
    return false;
  }
  CHECK(rewritten != query);
  CHECK_MESSAGE((rows_of(original.with("query", rewritten)) == rows_of(original)), rewritten);
  return true;
}

constexpr std::array kJoinWords{"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"};

}  // namespace

TEST_CASE("a rewrite keeps the rows of the syntax round its join, or declines") {
  const char *salt = R"({"salt": 4, "keys": "all"})", *split = R"({"nulls": "split"})";
  const std::string join = " FROM l LEFT JOIN r ON l.k = r.k ";
  for (const std::string& query :
       {"SELECT l.k" + join + "INTERSECT ALL SELECT x FROM m", "SELECT x FROM m EXCEPT ALL SELECT l.k" + join,
        "SELECT *" + join + "ORDER BY x, d, lo, hi, since OFFSET 7"}) {
    CHECK(check_rewrite(query, salt, "4.1"));
    CHECK(check_rewrite(query, split, "4.1"));
  }
  for (const std::string& query : {"SELECT l.k, count(*)" + join + "GROUP BY ROLLUP (l.k)",
                                   "SELECT *" + join + "QUALIFY rank() OVER (PARTITION BY l.k ORDER BY x) = 1"}) {
    CHECK(check_rewrite(query, salt, "4.1"));
    CHECK_FALSE(check_rewrite(query, split, "4.1"));
  }
  for (const std::string& query :
       {join, join + "|> WHERE x > 9 |> SELECT *", "SELECT hash(*)" + join,
        "SELECT *" + join + "PIVOT (count(*) FOR l.k IN (7))", "SELECT *" + join + "UNPIVOT (v FOR n IN (lo, hi))",
        std::string("SELECT j.* FROM (l JOIN r USING (k)) j")}) {
    CHECK_FALSE(check_rewrite(query, salt, "4.1"));
    CHECK_FALSE(check_rewrite(query, split, "4.1"));
  }
}

TEST_CASE("a hint for a join with no SELECT gets a pipe of its own") {
  const auto hinted = [](const char* query) {
    return prepare(lopsided_tables(query).with("strategy", "merge").load()).scenario.query;
  };
  CHECK(hinted("FROM l |> JOIN r USING (k) |> LIMIT 3") ==
        "FROM l |> JOIN r USING (k) |> SELECT /*+ MERGE(l, r) */ * |> LIMIT 3");
  CHECK(hinted("FROM l JOIN r USING (k) |> SELECT x") == "FROM l JOIN r USING (k) |> SELECT /*+ MERGE(l, r) */ x");
}

TEST_CASE("skew rewrites return the same rows, for every join type where they are offered") {
  for (const char* rewrite : {R"({"salt": 4, "keys": "all"})", R"({"salt": 5, "keys": "hot"})",
                              R"({"nulls": "spread"})", R"({"nulls": "split"})", R"({"broadcast_hot": true})"}) {
    for (const std::string type : kJoinWords) {
      const bool is_offered = type != "FULL" || std::string(rewrite).find("spread") != std::string::npos;
      CAPTURE(type + rewrite);
      CHECK(check_rewrite("SELECT * FROM l " + type + " JOIN r ON l.k = r.k AND l.x > r.lo - 100", rewrite, "4.1") ==
            is_offered);
      CHECK(
          check_rewrite("SELECT * FROM l a " + type + " JOIN (SELECT * FROM r) b USING (k) JOIN m USING (x) ORDER BY x",
                        rewrite, "3.5") == is_offered);
      check_rewrite("SELECT l.d, count(*) FROM l " + type + " JOIN r ON l.k = r.k GROUP BY l.d", rewrite, "4.1");
      check_rewrite("SELECT l.* FROM l " + type + " JOIN r ON l.k = r.k RIGHT JOIN m ON l.x = m.x", rewrite, "4.1");
    }
  }
}

TEST_CASE("bins return the same rows") {
  for (const std::string type : kJoinWords) {
    for (const char* condition : {"x BETWEEN lo AND hi", "hi > x AND lo + 1 <= x", "d >= since AND d < since + 9"}) {
      CHECK(check_rewrite("SELECT * FROM l " + type + " JOIN r ON " + condition, R"({"bins": 16})", "4.1") ==
            (type != "FULL" && type != "RIGHT"));
    }
  }
}

TEST_CASE("another join order returns the same rows, with the same columns") {
  for (const std::string type : kJoinWords) {
    const scenario::Document original =
        lopsided_tables("SELECT * FROM l " + type + " JOIN r ON l.k = r.k JOIN m ON l.x = m.x AND y = 1");
    const Prepared prepared = prepare(original.load());
    const auto orders = other_join_orders(prepared.written_query, prepared.scenario);
    REQUIRE(orders.size() == (type == "FULL" || type == "RIGHT" ? 0 : 1));
    for (const auto& order : orders)
      CHECK_MESSAGE((rows_of(original.with("query", order)) == rows_of(original)), order);
  }
}

}  // namespace joinsim::prepare
