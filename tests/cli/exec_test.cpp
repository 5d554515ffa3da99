#include <doctest/doctest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "cli/program.h"
#include "scratch.h"

namespace joinsim::cli::exec_test {
namespace {

using doctest::Contains;
using Json = nlohmann::ordered_json;

const Json kSkewedJob = Json::parse(R"json({
  "tables": {
    "orders": { "rows": 1e10, "columns": { "k": { "distinct": 2e8, "values": { "17": 0.3 }, "nulls": 0.1 } } },
    "products": { "rows": 1e8, "columns": { "k": { "unique": true }, "price": "double" } } },
  "query": "SELECT * FROM orders JOIN products USING (k)"
})json");

/// Standard output, or else the error.
std::string exec_text(const Json& scenario, std::vector<std::string> options, Console::Abilities abilities = {}) {
  std::istringstream in(scenario.dump());
  std::ostringstream out, err;
  Console console(in, out, err, abilities);
  options.insert(options.begin(), {"exec", "-"});
  return run_program(options, console) == kAnswered ? out.str() : err.str();
}

Json exec_json(const Json& scenario, std::vector<std::string> options) {
  options.insert(options.end(), {"--format", "json"});
  const std::string text = exec_text(scenario, options);
  INFO(text);
  REQUIRE(text.starts_with('{'));
  return Json::parse(text);
}

/// Spark's values were recorded as strings.
std::multiset<std::string> rows_as_text(const Json& rows) {
  std::multiset<std::string> lines;
  for (Json row : rows) {
    for (Json& value : row) {
      if (!value.is_null() && !value.is_string()) value = value.dump();
      if (value == "-0.0") value = "0.0";
    }
    lines.insert(row.dump());
  }
  return lines;
}

Json over_values(const std::string& query, const Json& columns, const Json& rows) {
  return {{"tables", {{"t", {{"columns", columns}, {"data", rows}}}}}, {"query", query}};
}

}  // namespace

TEST_CASE("exec gives the rows that Spark gave, under every strategy") {
  std::istringstream lines(read_file(JOINSIM_ROOT "/tests/recordings/results.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    const Json recording = Json::parse(line);
    CAPTURE(recording["scenario"]["name"]);
    const Json ours = exec_json(recording["scenario"], {"--verify"});
    CHECK(ours["columns"] == recording["spark"]["columns"]);
    CHECK(rows_as_text(ours["rows"]) == rows_as_text(recording["spark"]["rows"]));
    for (const Json& check : ours["verify"]["strategies"]) CHECK(check["outcome"] == "agrees");
  }
}

TEST_CASE("--scale keeps skew and match rates, and the simulator predicts the rows") {
  const Json answer = exec_json(kSkewedJob, {"--scale", "1e-5", "--verify", "--output", "none"});
  CHECK(!answer.contains("rows"));
  CHECK(answer["row_count"].get<double>() == doctest::Approx(1e5 * (0.3 + 0.6 / 2)).epsilon(0.02));
  const Json& join = answer["verify"]["joins"][0];
  CHECK(join["predicted_rows"].get<double>() == doctest::Approx(join["actual_rows"].get<double>()).epsilon(0.02));
  const std::vector<double> predicted = join["left_partitions"]["predicted"],
                            actual = join["left_partitions"]["actual"];
  CHECK(std::ranges::max_element(predicted) - predicted.begin() == std::ranges::max_element(actual) - actual.begin());
  CHECK(std::ranges::max(actual) > 29'000);
}

TEST_CASE("measured rows predict joins on two columns, on intervals and on a heavy key") {
  Json facts = Json::array(), spans = Json::array();
  for (int i = 0; i < 3000; ++i)
    facts.push_back({i * 7 % 1500, i * 7 % 1500 * 11 % 1500, "n" + std::to_string(i % 2 * i / 2)});
  for (int i = 0; i < 1500; ++i) spans.push_back({i, i + i % 5, i * 11 % 1500, "n" + std::to_string(i)});
  Json job = over_values("", {{"k", "int"}, {"j", "int"}, {"name", "string"}}, facts);
  job["tables"]["s"] = {{"columns", {{"lo", "int"}, {"hi", "int"}, {"j", "int"}, {"name", "string"}}}, {"data", spans}};
  for (const std::string condition : {"t.k = s.lo AND t.j = s.j", "t.k BETWEEN s.lo AND s.hi", "t.name = s.name"}) {
    CAPTURE(condition);
    job["query"] = "SELECT count(*) FROM t JOIN s ON " + condition;
    const Json answer = exec_json(job, {"--verify"});
    CHECK(answer["verify"]["joins"][0]["predicted_rows"].get<double>() ==
          doctest::Approx(answer["rows"][0][0].get<double>()).epsilon(0.05));
  }
}

TEST_CASE("--strategy replaces the algorithm where there are keys") {
  const Json job =
      over_values("SELECT * FROM t a JOIN t b ON a.k = b.k LEFT JOIN t c ON a.k < c.k", {{"k", "int"}}, {{1}, {2}});
  CHECK(exec_json(job, {})["joins"] == Json{"BroadcastHashJoin", "IntervalIndexJoin"});
  CHECK(exec_json(job, {"--strategy", "merge"})["joins"] == Json{"SortMergeJoin", "BroadcastNestedLoopJoin"});
  CHECK(exec_json(job, {"--strategy", "shuffle_hash", "--join", "1"})["joins"] ==
        Json{"ShuffledHashJoin", "IntervalIndexJoin"});
  CHECK(exec_text(job, {"--strategy", "merge", "--join", "3"}).c_str() == Contains("there is no join 3"));
}

TEST_CASE("work that cannot fit is refused, with a scale that does") {
  const std::string message = exec_text(kSkewedJob, {"--max-memory", "20MB"});
  const std::string advice = "Try --scale ";
  REQUIRE(message.c_str() == Contains(advice.c_str()));
  const std::string scale = message.substr(message.find(advice) + advice.size());
  CHECK(exec_json(kSkewedJob, {"--max-memory", "20MB", "--output", "none", "--scale",
                               scale.substr(0, scale.size() - 1)})["row_count"] > 10'000);
}

TEST_CASE("what only the simulator models is refused by name") {
  const auto refusal = [](const std::string& query) {
    return exec_text(over_values(query, {{"k", "int"}}, {{1}}), {});
  };
  CHECK(refusal("SELECT geohash(k) FROM t").c_str() == Contains("geohash()"));
  CHECK(refusal("CREATE TABLE u AS SELECT * FROM t").c_str() == Contains("CREATE TABLE"));
}

TEST_CASE("a written CSV file reads back as the same rows") {
  Scratch scratch;
  const Json rows =
      Json::parse(R"([[1, "a,\"b\"\nc", 0.5, "2024-02-29"], [2, "", "NaN", null], [3, null, -1e300, "1969-12-31"]])");
  const Json job =
      over_values("SELECT * FROM t", {{"k", "int"}, {"s", "string"}, {"x", "double"}, {"d", "date"}}, rows);
  const std::string file = scratch.path() / "rows.csv";
  CHECK(exec_json(job, {"--output", file})["row_count"] == 3);
  CHECK(exec_json({{"tables", {{"t", {{"path", file}}}}}, {"query", "SELECT * FROM t"}}, {})["rows"] == rows);
}

TEST_CASE("text in a result stays text") {
  const Json job = over_values("SELECT * FROM t", {{"s", "string"}}, {{"=1+1"}, {"\x1b[2J"}});
  CHECK(exec_text(job, {"--format", "csv"}, {.terminal = true}) == "s\n'=1+1\n\\u001b[2J\n");
  CHECK(exec_text(job, {}).find('\x1b') == std::string::npos);
  CHECK(exec_json(job, {})["rows"] == Json{{"=1+1"}, {"\x1b[2J"}});
  const Json lists = over_values("SELECT array(s, 'b') AS a FROM t", {{"s", "string"}}, {{"5\""}});
  CHECK(exec_text(lists, {"--format", "csv"}) == "a\n\"[5\"\", b]\"\n");
  CHECK(exec_json(lists, {})["rows"] == Json{{"[5\", b]"}});
}

}  // namespace joinsim::cli::exec_test
