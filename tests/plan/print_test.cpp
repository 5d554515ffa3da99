#include "plan/print.h"

#include <doctest/doctest.h>

#include <set>

#include "plan/evaluate.h"
#include "sql/typing.h"
#include "written.h"

namespace joinsim {

TEST_CASE("an expression prints for a plan, for a scenario's filters, as SQL and as a column's name") {
  const ExprPtr expr =
      predicate(Op::Equal, {sql::cast_to(column({7, "unit price", kLong}), kString), literal("it's", kString)});
  CHECK(to_string(expr) == "(cast(unit price#7L as string) = it's)");
  CHECK(to_plain_string(expr) == R"(cast(unit price as string) = 'it\'s')");
  CHECK(to_sql(expr) == R"((cast(`unit price` as string) = 'it\'s'))");
  CHECK(default_name(expr) == "(unit price = it's)");
}

// A rewrite copies parts of a condition back into the query this way.
TEST_CASE("a constant printed as SQL reads back as the same value") {
  for (const char* text :
       {"-9223372036854775808", "0.1D", "1e300", "-0.050", "'a\\\\b\\n\\'%_'", "''", "true", "DATE '2024-02-29'",
        "TIMESTAMP '2024-02-29 01:02:03.000004'", "CAST('NaN' AS double)", "CAST('-Infinity' AS double)",
        "CAST(NULL AS int)", "array(1, NULL)", "INTERVAL 3 DAYS", "INTERVAL 14 MONTHS"}) {
    const ExprPtr written = expr_from(text);
    const Value value = constant_value(written, true).value();
    const std::string printed = to_sql(literal(value, written->type));
    CAPTURE(printed);
    CHECK_NOTHROW(
        CHECK(same_value(constant_value(sql::cast_to(expr_from(printed), written->type), true).value(), value)));
  }
}

TEST_CASE("a tree is drawn as Spark draws it, with a suffix on each line") {
  const auto width = [](const NodePtr& node) { return fmt::format(" <{}>", node->output.size()); };
  CHECK(tree_string(plan_from("SELECT j FROM (SELECT i FROM l) LEFT JOIN r ON i = j"), width) ==
        "Project [j#6] <1>\n"
        "+- Join LeftOuter, (i#1 = j#6) <4>\n"
        "   :- Project [i#1] <1>\n"
        "   :  +- Relation parquet l [i#1, n#2L, d#3, s#4, p#5] <5>\n"
        "   +- Relation parquet r [j#6, m#7L, t#8] <3>\n");
}

TEST_CASE("the formatted plan numbers its nodes from the bottom up") {
  const std::string text = formatted_string(plan_from("SELECT j FROM r WHERE j > 1"));
  CHECK(text.starts_with("Project (3)\n+- Filter (2)\n   +- Relation parquet r (1)\n"));
  CHECK(text.find("(2) Filter\nOutput [3]: [j#1, m#2L, t#3]\nArguments: (j#1 > 1)\n") != std::string::npos);
}

TEST_CASE("the tables of a plan are listed once each") {
  CHECK(table_names(plan_from("SELECT 1 FROM r, l, r again")) == std::vector<std::string>{"l", "r"});
}

TEST_CASE("a strategy reads back from its name") {
  for (const Strategy strategy : {Strategy::Broadcast, Strategy::Merge, Strategy::ShuffleHash, Strategy::NestedLoop})
    CHECK(parse_strategy(to_string(strategy)) == strategy);
  CHECK(!parse_strategy("quick"));
}

TEST_CASE("a canonical string ignores ids, aliases and the order of conditions") {
  const NodePtr join = plan_from(
                           "SELECT * FROM (SELECT i + 1 AS a FROM l WHERE p AND n > 1), "
                           "(SELECT i + 1 AS b FROM l WHERE n > 1 AND p)")
                           ->child();
  CHECK(canonical_string(join->children[0]) == canonical_string(join->children[1]));
}

// An exchange is reused where these strings are equal, so two that wrongly agree would give wrong rows.
TEST_CASE("plans with different rows have different canonical strings") {
  std::set<std::string> seen;
  for (const char* query : {"SELECT i FROM l",
                            "SELECT j FROM r",
                            "SELECT n FROM l",
                            "SELECT i, n FROM l",
                            "SELECT n, i FROM l",
                            "SELECT i FROM l WHERE n > 1",
                            "SELECT i FROM l WHERE n > 2",
                            "SELECT i FROM l WHERE s = '1'",
                            "SELECT i FROM l WHERE s = 'null'",
                            "SELECT i FROM l WHERE s = CAST(NULL AS string)",
                            "SELECT i FROM l WHERE s IN ('a,b', 'c')",
                            "SELECT i FROM l WHERE s IN ('a', 'b,c')",
                            "SELECT i FROM l LIMIT 1",
                            "SELECT i FROM l LIMIT 2",
                            "SELECT i FROM l ORDER BY i",
                            "SELECT i FROM l ORDER BY i DESC",
                            "SELECT i FROM l ORDER BY i NULLS LAST",
                            "SELECT DISTINCT i FROM l",
                            "SELECT count(i) FROM l",
                            "SELECT count(DISTINCT i) FROM l",
                            "SELECT i FROM l JOIN r ON i = j",
                            "SELECT i FROM l LEFT JOIN r ON i = j",
                            "SELECT i FROM l LATERAL VIEW explode(array(i)) v",
                            "SELECT i FROM l LATERAL VIEW OUTER explode(array(i)) v",
                            "SELECT sum(i) OVER (PARTITION BY n ORDER BY d) FROM l",
                            "SELECT sum(i) OVER (ORDER BY n, d) FROM l",
                            "SELECT i FROM l WHERE i IN (SELECT j FROM r)",
                            "SELECT i FROM l WHERE i IN (SELECT j FROM r WHERE m > 1)"}) {
    CHECK_MESSAGE(seen.insert(canonical_string(plan_from(query))).second, std::string(query));
  }
}

}  // namespace joinsim
