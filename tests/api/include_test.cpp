#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "fixture.h"

namespace joinsim::api {
namespace {

using Texts = std::vector<std::pair<std::string, std::string>>;

scenario::Document including(const std::string& scenario, const Texts& others) {
  const auto files = std::make_shared<MemoryFiles>();
  for (const auto& [path, text] : others) files->put(path, text);
  return scenario::Document::parse(scenario, {files, "jobs"});
}

TEST_CASE("included files merge in order beneath the scenario") {
  struct Case {
    std::string scenario;
    Texts files;
    std::string merged;
  };
  const std::vector<Case> cases{
      {R"({"include": ["a", "b"], "conf": {"z": 3}})",
       {{"jobs/a", R"({"conf": {"x": 1, "y": 1, "z": 1, "gone": 1}})"},
        {"jobs/b", R"({"conf": {"y": 2, "z": 2, "gone": null}})"}},
       R"({"conf": {"x": 1, "y": 2, "z": 3}})"},
      {R"({"include": "team/a", "tables": {"own": {"path": "own.csv"}}})",
       {{"jobs/team/a", R"({"include": "deep/b", "query_file": "q.sql", "tables": {"t": {"path": "/t.csv"}}})"},
        {"jobs/team/deep/b", R"({"tables": {"u": {"measurements": "m"}}, "variants": {"v": {"include": ["c"]}}})"}},
       R"({"variants": {"v": {"include": ["team/deep/c"]}}, "query_file": "team/q.sql", "tables": {
           "u": {"measurements": "team/deep/m"}, "t": {"path": "/t.csv"}, "own": {"path": "own.csv"}}})"},
      {R"({"include": "a", "tables": {"ORDERS": {"rows": 1000, "columns": {"ID": {"nulls": 0.5}}}}})",
       {{"jobs/a", R"({"tables": {"Orders": {"rows": 10, "size": 300, "columns": {"id": "int"}}}})"}},
       R"({"tables": {"Orders": {"rows": 1000, "size": 30000, "columns": {"id": {"type": "int", "nulls": 0.5}}}}})"},
      {R"({"include": ["a", "b"]})",
       {{"jobs/a", R"({"include": "base", "name": "a"})"},
        {"jobs/b", R"({"include": "base"})"},
        {"jobs/base", R"({"name": "base"})"}},
       R"({"name": "a"})"},
      {R"({"include": "a", "query": "new", "variants": {"v": {"name": null}}})",
       {{"jobs/a", R"({"query_file": "old.sql", "variants": {"v": {"spark": "3.5"}, "w": {"today": null}}})"}},
       R"({"query": "new", "variants": {"v": {"name": null}, "w": {"today": null}}})"},
  };
  for (const Case& test : cases)
    CHECK(nlohmann::json(including(test.scenario, test.files).json()) == nlohmann::json::parse(test.merged));
}

TEST_CASE("a variant or an override lays further files over the scenario") {
  const auto document = including(
      R"({"include": "a", "name": "own", "spark": "3.5", "variants": {"v": {"include": ["a", "b"], "today": 3}}})",
      {{"jobs/a", R"({"name": "a"})"}, {"jobs/b", R"({"spark": "4.1", "today": 2})"}});
  CHECK(document.variant("v").json() == Json::parse(R"({"name": "own", "spark": "4.1", "today": 3})"));
  CHECK(document.with("include", "b").json()["today"] == 2);
  CHECK(refusal_of([&] { return document.with("include", "null"); }).starts_with("include: an override can add"));
}

TEST_CASE("resizing a measured table drops its measured count of files, and no other") {
  const auto document = including(R"({"include": "a", "tables": {"t": {"rows": 9}}})", {{"jobs/a", R"({"tables": {
        "t": {"rows": 1, "files": 3, "measurements": "m"}, "u": {"rows": 1, "files": 3, "measurements": "m"}}})"}});
  const auto files_of = [](const scenario::Document& edited, const char* table) {
    return edited.json()["tables"][table].value("files", 0);
  };
  CHECK(files_of(document, "t") == 0);
  CHECK(files_of(document, "u") == 3);
  CHECK(files_of(document.with("tables.u.size", "1GB"), "u") == 0);
  CHECK(files_of(document.with("tables.u.files", "7").with("tables.u.size", "1GB"), "u") == 7);
}

TEST_CASE("an error names the included file that is at fault") {
  const std::string scenario = R"({"include": "a", "query": "", "tables": {"t": {"rows": 5}}})";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{", "include jobs/a: line 1"},
      {"[]", "include jobs/a: an included file is a JSON object"},
      {R"({"include": "none"})", "include jobs/a: include jobs/none: there is no such file"},
      {R"({"include": "/jobs"})", "include jobs/a: include /jobs: it is not a file"},
      {R"({"include": [7]})", "include jobs/a: include.0: it is not a file's name"},
      {R"({"include": "a"})", "include jobs/a: include jobs/a: files include each other in a circle"},
      {R"({"format_version": 99})", "include jobs/a: format_version"},
      {R"({"tabels": {}})", "include jobs/a: tabels: unknown key"},
      {R"({"conf": {"spark.executor.memory": "much"}})", "include jobs/a: "},
      {R"({"tables": {"T": {"files": "many"}}})", "include jobs/a: tables.T.files"},
      {R"({"tables": {"t": {"rows": "many", "size": 5}}})", "include jobs/a: tables.t.rows"},
  };
  for (const auto& test : cases) {
    const std::string message = refusal_of([&] { return including(scenario, {{"jobs/a", test.first}}).load(); });
    CHECK_MESSAGE(message.starts_with(test.second), message);
  }
  const auto sound = including(scenario, {{"jobs/a", R"({"tables": {"t": {"files": 2}}})"}});
  CHECK(refusal_of([&] { return sound.with("tables.t.files", "many").load(); }).starts_with("tables.t.files"));
}

TEST_CASE("includes have limits") {
  Texts chain, many;
  Json names;
  for (int i = 0; i <= 200; ++i) {
    chain.emplace_back(fmt::format("jobs/{}", i), fmt::format(R"({{"include": "{}"}})", i + 1));
    many.emplace_back(chain.back().first, "{}");
    names["include"].push_back(std::to_string(i));
  }
  const std::string half = "{}" + std::string(9 << 20, ' ');
  CHECK(refusal_of([&] { including(R"({"include": "0"})", chain); }).ends_with("at most 16 deep"));
  CHECK(refusal_of([&] { including(names.dump(), many); }).ends_with("at most 200 files"));
  CHECK(refusal_of([&] { including(names.dump(), {{"jobs/0", half}, {"jobs/1", half}}); }).ends_with("in all"));
}

TEST_CASE_FIXTURE(Fixture, "included files are inputs, and their secrets are hidden") {
  files->put("team/keys.json", R"({"conf": {"spark.hadoop.fs.s3a.secret.key": "hunter2"}})");
  files->put("team/later.json", R"({"query_file": "later.sql"})");
  files->put("team/later.sql", "SELECT 1");
  const std::string text =
      R"({"include": ["jobs/big.json", "team/keys.json"], "variants": {"later": {"include": "team/later.json"}}})";
  std::istringstream piped(text);
  const std::string tuned = session.tune({{.stream = &piped}}).each[0].answer.scenario.json().dump();
  CHECK(tuned.find("hunter2") == std::string::npos);
  CHECK(tuned.find("s3a.secret.key") != std::string::npos);

  files->put("job.json", text);
  for (const char* input : {"team/keys.json", "team/later.json", "team/later.sql"}) {
    const std::string message = refusal_of([&] { session.run({.source = {"job.json"}, .trace = input}); });
    CHECK_MESSAGE(message.find("one of the inputs") != std::string::npos, message);
  }
}

TEST_CASE_FIXTURE(Fixture, "--sql gives a scenario its query") {
  files->put("jobs/tables.json", R"({"tables": {"a": {"path": "data/a.csv"}}})");
  files->put("mine.sql", "SELECT k FROM a WHERE k > 1");
  files->put("bad.sql", "SELECT FROM");
  CHECK(refusal_of([&] { session.run({{"jobs/tables.json"}}); }).find("--sql FILE") != std::string::npos);
  for (const char* scenario : {"jobs/tables.json", "jobs/real.json"})
    CHECK(session.run({{scenario}, {.sql = "mine.sql"}}).each[0].answer.prediction.output_rows == doctest::Approx(2));
  CHECK(refusal_of([&] {
          session.run({{"jobs/real.json"}, {.sql = "bad.sql"}});
        }).find("bad.sql") != std::string::npos);
  CHECK(refusal_of([&] { session.run({{"logs/app"}, {.sql = "mine.sql"}}); }).starts_with("--sql"));
}

}  // namespace
}  // namespace joinsim::api
