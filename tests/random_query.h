#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "exec/executor.h"
#include "scenarios.h"

namespace joinsim {

/// Seeded join queries over three small tables with NULL, repeated and hot keys. No call has two arguments that
/// draw, because compilers evaluate arguments in different orders.
class RandomQuery {
 public:
  explicit RandomQuery(std::uint64_t seed) : pick_{seed} {}

  scenario::Document scenario(int scale) {
    TestJson json{
        {"conf",
         {{"spark.sql.autoBroadcastJoinThreshold", pick_({"-1", "10m"})}, {"spark.sql.shuffle.partitions", 8}}}};
    const auto table = [&](int rows, TestJson key) {
      return TestJson{{"rows", rows * scale},
                      {"columns",
                       {{"k", std::move(key)},
                        {"g", {{"type", "int"}, {"distinct", 4}, {"nulls", 0.1}}},
                        {"v", {{"distinct", 100}}}}}};
    };
    json["tables"] = {{"a", table(40, {{"distinct", 20 * scale}, {"nulls", 0.2}})},
                      {"b", table(15, {{"unique", true}})},
                      {"c", table(20, {{"distinct", 25 * scale}, {"min", 1 + 5 * scale}})}};
    json["query"] = query();
    return scenario::Document(std::move(json));
  }

 private:
  std::string test_on(const std::string& table) {
    return fmt::format(fmt::runtime(pick_({"{0}.v < 40", "{0}.g = 2", "{0}.g IS NULL", "{0}.k IS NOT NULL",
                                           "({0}.g IN (1, 3) OR {0}.v > 80)", "NOT ({0}.v BETWEEN 20 AND 50)",
                                           "coalesce({0}.g, 0) <> 1", "pmod({0}.v, 3) = 0"})),
                       table);
  }

  std::string source(const std::string& table) {
    const std::string test = test_on(table);
    return fmt::format(
        fmt::runtime(pick_({"{0}", "{0}", "(SELECT * FROM {0} WHERE {1}) {0}",
                            "(SELECT k, min(g) AS g, max(v) AS v FROM {0} GROUP BY k) {0}",
                            "(SELECT * FROM {0} WHERE v <= 30 UNION ALL SELECT * FROM {0} WHERE v > 60) {0}"})),
        table, test);
  }

  std::string query() {
    std::string from = source("a"), last = "a";
    for (const std::string table : {"b", "c"}) {
      const std::string type = pick_({"", "", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"});
      const std::string extra = pick_(
          {"", "", " AND " + test_on(table), " AND " + test_on(last), fmt::format(" AND {}.v < {}.v", last, table)});
      const std::string other = pick_({"a", last});
      from += fmt::format(" {} JOIN {} ON {}.k = {}.k{}", type, source(table), other, table, extra);
      if (type.find(' ') == std::string::npos) last = table;
    }
    const std::string on_first = " WHERE " + test_on("a"), on_last = " WHERE " + test_on(last), either = test_on(last);
    const std::string where = pick_({"", on_first, on_last, fmt::format(" WHERE {} OR {}", test_on("a"), either)});
    const std::string select = pick_({"*", "*", "a.v", fmt::format("a.k, {}.v + 1 AS w", last), "DISTINCT a.g"});
    return fmt::format("SELECT {} FROM {}{}", select, from, where);
  }

  Chooser pick_;
};

/// The rows that a physical plan gives, in a fixed order.
inline std::vector<std::vector<Value>> sorted_rows(const scenario::Scenario& scenario, const NodePtr& plan,
                                                   const exec::Options& options = {}) {
  const data::Table table = exec::execute(scenario, plan, options).table;
  std::vector<std::vector<Value>> rows(table.rows);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = table.row(row);
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace joinsim
