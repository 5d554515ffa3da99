#include <doctest/doctest.h>
#include <fmt/format.h>

#include "core/error.h"
#include "plan/print.h"
#include "random_query.h"

namespace joinsim::planner {
namespace {

using ResultRows = std::vector<std::vector<Value>>;

/// Seeded subqueries of the columns k and v, in which {k} and {v} stand for the outer row's.
class RandomSubquery {
 public:
  explicit RandomSubquery(std::uint64_t seed) : pick_{seed} {}

  std::string rows(int depth) {
    if (depth == 0) {
      const std::string table = pick_({"b", "c"});
      return fmt::format("SELECT k, v FROM {} x WHERE {}", table, test());
    }
    const std::string input = rows(depth - 1), other = rows(0), condition = test();
    return fmt::format(
        fmt::runtime(
            pick_({"SELECT k, v FROM ({0}) x WHERE {2}", "SELECT k, v + {{v}} AS v FROM ({0})",
                   "SELECT k, max(v) AS v FROM ({0}) GROUP BY k", "SELECT min(k) AS k, count(*) AS v FROM ({0})",
                   "SELECT min(k) AS k, count(v) AS v FROM ({0}) HAVING count(*) < 2",
                   "SELECT DISTINCT k, v FROM ({0})", "SELECT k, v FROM ({0}) ORDER BY v, k LIMIT 2",
                   "SELECT k, sum(v) OVER (ORDER BY k) AS v FROM ({0})", "({0}) UNION ALL ({1})",
                   "({0}) UNION SELECT k, v FROM c", "SELECT x.k, y.v FROM ({0}) x JOIN ({1}) y ON x.k = y.k",
                   "SELECT x.k, c.v FROM ({0}) x JOIN c ON x.k = c.k AND {2}",
                   "SELECT x.k, c.v FROM ({0}) x LEFT JOIN c ON x.k = c.k AND {2}",
                   "SELECT c.k, x.v FROM c RIGHT JOIN ({0}) x ON x.k = c.k",
                   "SELECT k, v FROM ({0}) x ANTI JOIN ({1}) y ON x.k = y.k",
                   "SELECT k, e AS v FROM ({0}) LATERAL VIEW explode(array(v, {{v}})) AS e",
                   "SELECT k, v FROM ({0}) x WHERE {{k}} = 1 OR EXISTS (SELECT 1 FROM c WHERE c.k > x.k)",
                   "SELECT k, (SELECT count(*) FROM c WHERE c.v < x.v) AS v FROM ({0}) x",
                   "SELECT x.k, y.v FROM ({0}) x, LATERAL (SELECT count(*) AS v FROM c WHERE c.k <= x.k) y"})),
        input, other, condition);
  }

  std::string value(int depth) {
    const std::string input = rows(depth);
    return fmt::format(fmt::runtime(pick_({"SELECT count(*) FROM ({})", "SELECT max(v) FROM ({})",
                                           "SELECT coalesce(sum(v), -1) FROM ({})", "SELECT v FROM ({})",
                                           "SELECT count(v) FROM ({}) HAVING count(*) <> 1",
                                           "SELECT v FROM ({}) ORDER BY v DESC LIMIT 1"})),
                       input);
  }

 private:
  std::string test() {
    return pick_({"x.k = {k}", "x.k = {k}", "x.k <=> {k}", "x.k = {k} + 1", "x.k + 1 = {k}", "x.v < {v}", "{v} > 2",
                  "x.k = {k} AND x.v <> {v}", "(x.k = {k} OR x.v = {v})", "x.k = {k} AND x.v = {k}", "x.v > 1"});
  }

  Chooser pick_;
};

class SmallTables {
 public:
  SmallTables() {
    const auto table = [](int rows) {
      return TestJson{
          {"rows", rows},
          {"columns", {{"k", {{"distinct", 4}, {"nulls", 0.2}}}, {"v", {{"distinct", 5}, {"nulls", 0.2}}}}}};
    };
    TestJson json{{"tables", {{"a", table(7)}, {"b", table(8)}, {"c", table(5)}}}, {"query", "SELECT * FROM a, b, c"}};
    scenario_ = prepare::prepare(scenario::Document(std::move(json)).load()).scenario;
  }

  ResultRows rows_of(const std::string& query) {
    scenario_.query = query;
    return sorted_rows(scenario_, prepare::initial_plan(prepare::prepare_query(scenario_)));
  }

  /// The slow twin: the subquery runs alone for each row of `a`, with that row's values written into it. `combine`
  /// gives what follows the row in each row of the result.
  ResultRows row_by_row(const std::string& subquery,
                        const std::function<ResultRows(const std::vector<Value>&, const ResultRows&)>& combine) {
    const auto written = [](const Value& value) {
      return fmt::format("CAST({} AS BIGINT)", to_sql(literal(value, kLong)));
    };
    ResultRows result;
    for (const std::vector<Value>& outer : rows_of("SELECT k, v FROM a")) {
      for (std::vector<Value> row : combine(outer, rows_of(bound(subquery, written(outer[0]), written(outer[1]))))) {
        row.insert(row.begin(), outer.begin(), outer.end());
        result.push_back(std::move(row));
      }
    }
    std::sort(result.begin(), result.end());
    return result;
  }

  /// `query` has {} for the subquery.
  ResultRows joined_rows(const char* query, const std::string& subquery) {
    return rows_of(fmt::format(fmt::runtime(query), bound(subquery, "a.k", "a.v")));
  }

 private:
  static std::string bound(const std::string& subquery, const std::string& k, const std::string& v) {
    return fmt::format(fmt::runtime(subquery), fmt::arg("k", k), fmt::arg("v", v));
  }

  scenario::Scenario scenario_;
};

ResultRows kept_if(bool passes) { return ResultRows(passes ? 1 : 0); }

constexpr std::uint64_t kSubqueries = 60;

}  // namespace

TEST_CASE("a lateral join gives each outer row the rows that its subquery would") {
  SmallTables tables;
  for (std::uint64_t seed = 0; seed < 2 * kSubqueries; ++seed) {
    const std::string subquery = RandomSubquery(seed).rows(static_cast<int>(1 + seed % 3));
    const bool is_left = seed % 2 == 0;
    const ResultRows expected = tables.row_by_row(subquery, [&](const auto&, const ResultRows& rows) {
      return is_left && rows.empty() ? ResultRows(1, std::vector<Value>(2)) : rows;
    });
    const char* query = is_left ? "SELECT * FROM a LEFT JOIN LATERAL ({})" : "SELECT * FROM a, LATERAL ({})";
    CHECK_MESSAGE((tables.joined_rows(query, subquery) == expected), subquery);
  }
}

TEST_CASE("EXISTS and NOT IN keep the outer rows that running their subquery for each would") {
  SmallTables tables;
  for (std::uint64_t seed = 0; seed < kSubqueries; ++seed) {
    const std::string subquery =
        fmt::format("SELECT v FROM ({})", RandomSubquery(1000 + seed).rows(static_cast<int>(seed % 3)));
    const bool is_exists = seed % 2 == 0;
    const ResultRows expected = tables.row_by_row(subquery, [&](const auto& outer, const ResultRows& rows) {
      const auto may_equal = [&](const auto& row) {
        return is_null(row[0]) || is_null(outer[1]) || row[0] == outer[1];
      };
      return kept_if(is_exists ? !rows.empty() : std::ranges::none_of(rows, may_equal));
    });
    const char* query = is_exists ? "SELECT k, v FROM a WHERE EXISTS ({})" : "SELECT k, v FROM a WHERE v NOT IN ({})";
    CHECK_MESSAGE((tables.joined_rows(query, subquery) == expected), subquery);
  }
}

TEST_CASE("a scalar subquery has the value that running it for each outer row gives, or fails as that would") {
  SmallTables tables;
  for (std::uint64_t seed = 0; seed < kSubqueries; ++seed) {
    const std::string subquery = RandomSubquery(2000 + seed).value(static_cast<int>(seed % 3));
    CAPTURE(subquery);
    bool has_several = false;
    const ResultRows expected = tables.row_by_row(subquery, [&](const auto&, const ResultRows& rows) {
      has_several |= rows.size() > 1;
      return rows.empty() ? ResultRows(1, std::vector<Value>(1)) : rows;
    });
    const auto joined = [&] { return tables.joined_rows("SELECT k, v, ({}) FROM a", subquery); };
    if (has_several) {
      CHECK_THROWS_WITH_AS(joined(), doctest::Contains("SCALAR_SUBQUERY_TOO_MANY_ROWS"), InputError);
    } else {
      CHECK((joined() == expected));
    }
  }
}

}  // namespace joinsim::planner
