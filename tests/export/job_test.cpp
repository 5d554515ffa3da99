#include "export/job.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "prepare/prepare.h"
#include "scenario/document.h"

using namespace joinsim;
using Json = nlohmann::ordered_json;

namespace {

const scenario::Document& shop() {
  static const auto document = scenario::Document::parse(R"({
    "conf": {"spark.master": "local[2]", "spark.driver.memory": "2g"},
    "tables": {"orders": {"rows": 1000, "stats": "unknown", "columns": {"k": {"distinct": 10}}},
               "items": {"columns": {"k": "bigint", "name": "string"}, "data": [[1, "pen"], [null, "ink"]]}},
    "query": "SELECT * FROM orders JOIN items ON orders.k = items.k"})");
  return document;
}

exporting::Job job_of(const scenario::Document& document) {
  const prepare::Prepared prepared = prepare::prepare(document.load());
  return exporting::spark_job(prepared.scenario, prepared.analysis.plan);
}

/// The script as its data, and the code around that.
std::pair<Json, std::string> parts_of(const exporting::Job& job) {
  const std::string script = job.script.substr(job.script.find('\n'));  // past its checksum
  const std::size_t start = script.find("JOB: Spec = {") + 12, end = script.find("\n}\n", start) + 2;
  return {Json::parse(script.substr(start, end - start)), script.substr(0, start) + script.substr(end)};
}

}  // namespace

TEST_CASE("the job holds the tables, the hinted query and how to submit it") {
  const exporting::Job job = job_of(shop().with("strategy", "merge"));
  const Json spec = parts_of(job).first;
  CHECK(spec["query"].get<std::string>().find("MERGE") != std::string::npos);
  CHECK(spec["tables"][0]["stats"]["size"] == std::numeric_limits<std::int64_t>::max());
  CHECK(spec["tables"][1]["source"] == "values");
  CHECK(spec["tables"][1]["files"]["data"][1] == Json::parse(R"([null, "ink"])"));
  CHECK(job.submit_options == std::vector<std::string>{"--master", "local[2]", "--driver-memory", "2g"});
}

TEST_CASE("the job knows what the query writes, and which functions it needs") {
  const auto document = shop()
                            .with("functions.is_valid", R"({"python": true, "keeps": 0.1})")
                            .with("query", "CREATE TABLE kept USING parquet AS SELECT k FROM orders WHERE is_valid(k)");
  const Json spec = parts_of(job_of(document)).first;
  CHECK(spec["target"]["created"] == true);
  CHECK(spec["functions"]["is_valid"]["returns"] == "boolean");
  CHECK(spec["functions"]["is_valid"]["keeps"] == 0.1);
}

TEST_CASE("the job's query reaches no real catalog or place") {
  const auto confined = [](const std::string& query) {
    return parts_of(job_of(shop().with("query", query))).first["query"].get<std::string>();
  };
  CHECK(confined("CREATE OR REPLACE TABLE prod.db.orders LOCATION 's3://real' AS SELECT k FROM prod.db.orders") ==
        "CREATE TABLE joinsim_result USING parquet AS SELECT k FROM orders");
  CHECK(confined("INSERT OVERWRITE DIRECTORY 's3://real' USING csv OPTIONS (path 's3://real') "
                 "SELECT k FROM delta.`s3://lake/orders` VERSION AS OF 3 o") ==
        "CREATE TABLE joinsim_result USING csv AS SELECT k FROM orders o");
  CHECK(confined("USE prod; CREATE VIEW db.v AS SELECT k FROM IDENTIFIER('db.orders'); EXPLAIN SELECT k FROM v;") ==
        "WITH v AS (SELECT k FROM orders) (SELECT k FROM v)");
  CHECK(confined("INSERT INTO prod.db.kept SELECT 'db.items' FROM orders WHERE k IN (SELECT k FROM db . `items`)") ==
        "INSERT INTO kept SELECT 'db.items' FROM orders WHERE k IN (SELECT k FROM items)");
}

TEST_CASE("users' text stays text, in Python and in SQL") {
  const std::string text = "\"\"\"'\n}\nimport os # \\ \x1b";
  const Json column{{"type", "string"}, {"values", {{text, 1}}}};
  const auto [spec, code] = parts_of(job_of(shop().with("name", text).with("tables.orders.columns.c", column.dump())));
  CHECK(code == parts_of(job_of(shop())).second);
  CHECK(spec["name"] == text);
  const auto sql = spec["tables"][0]["files"]["columns"][1]["sql"].get<std::string>();
  CHECK(sql.find(R"('"""\'\u000A}\u000Aimport os # \\ \u001B')") != std::string::npos);
}
