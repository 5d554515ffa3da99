#include <doctest/doctest.h>

#include "api/fixture.h"
#include "scratch.h"

namespace joinsim::api {

using doctest::Contains;

TEST_CASE_FIXTURE(Fixture, "no output replaces an input") {
  files->put("defaults.conf", "spark.executor.memory 4g\n");
  files->put("model.json", model::CostModel::built_in().to_json());
  const Source real{"jobs/real.json"}, log{"logs/app"};
  const Overrides overrides{.properties_files = {"defaults.conf"}};
  const Simulation simulation{"model.json"};
  struct Case {
    std::function<void(const Path&)> write_to;
    std::vector<Path> inputs;
  };
  const std::vector<Path> of_real{"jobs/real.json", "jobs/q.sql", "jobs/data/a.csv",
                                  "jobs/../b.csv",  "jobs/c.csv", "defaults.conf"},
      of_log{"logs/app/events_1_app.zstd", "logs/app/appstatus_app", "model.json"};
  const std::vector<Case> cases{
      {[&](const Path& path) {
         session.run({real, overrides, simulation, {}, path});
       },
       of_real},
      {[&](const Path& path) { session.exec({.source = real, .overrides = overrides, .output = path}); }, of_real},
      {[&](const Path& path) {
         session.run({log, {}, simulation, {}, path});
       },
       of_log},
      {[&](const Path& path) {
         session.calibrate({{log}, {}, simulation, path});
       },
       of_log}};
  for (const Case& one : cases) {
    for (const Path& input : one.inputs) {
      const std::string before = text_of(input);
      CHECK(refusal_of([&] { one.write_to(input); }).starts_with(input.string() + ": it is one of the inputs"));
      CHECK(text_of(input) == before);
    }
  }
  // What an earlier request read is no input of this one.
  CHECK_NOTHROW(session.run({.source = {"jobs/big.json"}, .trace = "b.csv"}));
}

TEST_CASE("an input is known under any of its names") {
  Scratch scratch;
  const Path folder = scratch.path(), table = scratch.write("t.csv", "k\n1\n");
  const Source job{scratch.write("job.json", R"({"tables": {"t": {"path": "t.csv"}}, "query": "SELECT 2 FROM t"})")};
  std::filesystem::create_symlink("t.csv", folder / "soft");
  std::filesystem::create_hard_link(table, folder / "hard");
  std::filesystem::create_directory_symlink(".", folder / "here");
  std::filesystem::create_symlink("job.json", folder / "job.py");
  Session session(std::make_shared<DiskFiles>());
  for (const char* name : {"soft", "hard", "here/t.csv"}) {
    CHECK(refusal_of([&] { session.exec({.source = job, .output = folder / name}); }).c_str() ==
          Contains("one of the inputs"));
  }
  CHECK(refusal_of([&] { session.export_job({.source = job, .folder = folder}); }).c_str() ==
        Contains("one of the inputs"));
  CHECK(read_file(table) == "k\n1\n");
}

TEST_CASE_FIXTURE(Fixture, "export replaces only a job that it wrote and nobody edited") {
  const auto export_at = [&](double scale) { session.export_job({{"jobs/big.json"}, {}, scale, "check"}); };
  export_at(1);
  const std::string first = text_of("check/job.py");
  export_at(0.5);
  CHECK(text_of("check/job.py") != first);
  for (const std::string& text : {first + "print('mine')\n", std::string("print('mine')"), std::string()}) {
    files->put("check/job.py", text);
    CHECK(refusal_of([&] { export_at(1); }).starts_with("check/job.py: export did not write it"));
    CHECK(text_of("check/job.py") == text);
  }
}

TEST_CASE("a request that is cancelled while it writes leaves the old file and no other") {
  Scratch scratch;
  const Path rows = scratch.write("rows.csv", "old");
  const auto listener = std::make_shared<Recorder>();
  listener->cancels = Step::Writing;
  std::istringstream job(R"({"tables": {"t": {"rows": 100}}, "query": "SELECT k FROM t"})");
  Session session(std::make_shared<DiskFiles>(), {}, listener);
  CHECK_THROWS_WITH(session.exec({.source = {.stream = &job}, .output = rows}), "cancelled");
  CHECK(read_file(rows) == "old");
  CHECK(on_disk(scratch.path()).list().size() == 1);
}

TEST_CASE("a written file keeps its links and its permissions") {
  namespace fs = std::filesystem;
  Scratch scratch;
  const Path file = scratch.write("private", "old"), folder = scratch.path();
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("private", folder / "link");
  fs::create_symlink("later", folder / "dangling");
  for (const char* name : {"link", "dangling"})
    DiskFiles().write(folder / name, [](std::ostream& out) { out << "new"; });
  for (const char* name : {"private", "later"}) CHECK(read_file(folder / name) == "new");
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE_FIXTURE(Fixture, "rows that are written as CSV read back the same, rows of NULLs too") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {R"({"k": "int"})", "[[1], [null], [2], [null]]"},
      {R"({"s": "string"})", R"([[null], [""], ["\\N"], ["a\\"], ["a\\\"\tb\n"]])"},
      {R"({"s": "string", "t": "string"})", R"([[null, null], ["", null], ["a", "b"]])"},
      {R"({"s": "string", "d": "date"})", R"([["a", "2024-01-31"], [null, null]])"}};
  files->put("back.json", R"({"tables": {"t": {"path": "rows.csv"}}, "query": "SELECT * FROM t"})");
  for (const auto& one : cases) {
    const Json rows = Json::parse(one.second), table{{"columns", Json::parse(one.first)}, {"data", rows}};
    files->put("there.json", Json{{"tables", {{"t", table}}}, {"query", "SELECT * FROM t"}}.dump());
    session.exec({.source = {"there.json"}, .output = "rows.csv"});
    session.exec({.source = {"back.json"}, .output = "rows.json"});
    CHECK(Json::parse(text_of("rows.json"))["rows"] == rows);
  }
}

TEST_CASE_FIXTURE(Fixture, "a CSV file holds no character that steers a terminal") {
  files->put("b.csv", "k,x\n2,\x1b[2J\xC2\x9B\a\n");
  session.exec({.source = {"jobs/real.json"}, .output = "rows.csv"});
  CHECK(text_of("rows.csv") == "k,x\n2,\\u001b[2J\\u009b\\u0007\n");
}

TEST_CASE_FIXTURE(Fixture, "a secret reaches no answer, warning or file, wherever it was given") {
  files->put("defaults.conf",
             "spark.hadoop.fs.s3a.secret.key HUSH\nspark.sql.catalog.pg.url jdbc:postgresql://h/db?password=HUSH\n"
             "HUSHHUSH+piece\nspark.serializer org.apache.spark.serializer.KryoSerializer\n");
  Json job = Json::parse(text_of("jobs/big.json"));
  job["conf"]["spark.ssl.keyPassword"] = "HUSH";
  job["variants"]["other"]["conf"]["spark.executorEnv.DB"] = "HUSH";
  files->put("job.json", job.dump());
  const Source source{"job.json"};
  const Overrides overrides{.properties_files = {"defaults.conf"},
                            .conf = {{"spark.driver.extraJavaOptions", "-Ddb=HUSH"}},
                            .set = {{"conf.spark.shop.login", "HUSH"}}};
  std::string all = session.rebuild({{"logs/app"}, overrides}).scenario.json().dump();
  for (const report::Report& report :
       {report_of(session.run({source, overrides})), report_of(session.compare({{source}, overrides})),
        report_of(session.explain({source, overrides}), report::ExplainMode::Extended),
        report_of(session.tune({source, overrides}))}) {
    all += render(report, {report::Format::Json}) + render(report, {report::Format::Html});
  }
  const std::string script = text_of(session.export_job({source, overrides, 1, "check"}).script);
  CHECK((all + script + heard->warnings).find("HUSH") == std::string::npos);
  CHECK(script.c_str() == Contains("KryoSerializer"));
  CHECK(script.find("spark.ssl.keyPassword") == std::string::npos);
  CHECK(heard->warnings.c_str() == Contains("spark.ssl.keyPassword"));
}

}  // namespace joinsim::api
