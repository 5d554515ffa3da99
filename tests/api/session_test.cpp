#include <doctest/doctest.h>

#include <future>
#include <latch>
#include <sstream>

#include "api/fixture.h"

namespace joinsim::api {

using doctest::Contains;

TEST_CASE_FIXTURE(Fixture, "a session simulates a scenario in memory") {
  const Source big{"jobs/big.json"};
  const Seconds seconds = session.run({big}).each.at(0).answer.prediction.seconds;
  CHECK(seconds > Seconds(1));
  CHECK(session.explain({big}).each.at(0).answer.joins.size() == 1);
  CHECK(session.compare({{big}}).comparison.rows.at(0).prediction.seconds == seconds);
  CHECK(session.sweep({.source = big, .vary = {"spark.sql.shuffle.partitions=10,100"}}).each[0].answer.points.size() ==
        2);
  CHECK(session.tune({big}).each.at(0).answer.after.prediction.seconds < seconds);

  const Overrides doomed{.set = {{"tables.products.size", "15GB"}}, .strategy = Strategy::Broadcast};
  CHECK(session.run({.source = big, .overrides = doomed, .check = {true}}).check_failed);
  CHECK_FALSE(session.run({big, doomed}).check_failed);

  session.run({.source = big, .trace = "out/trace.json"});
  CHECK(Json::parse(text_of("out/trace.json"))["traceEvents"].size() > 10);
}

TEST_CASE_FIXTURE(Fixture, "a scenario's files are found from its folder, and a stream's from the current one") {
  session.exec({.source = {"jobs/real.json"}, .output = "rows.csv"});
  CHECK(text_of("rows.csv") == "k,x\n2,two\n3,three\n");
  session.exec({.source = {"jobs/real.json"}, .overrides = {.variants = {"other"}}, .output = "rows.json"});
  CHECK(Json::parse(text_of("rows.json"))["rows"] == Json::parse(R"([[1, "one"]])"));
  std::istringstream stream(R"({"tables": {"t": {"path": "b.csv"}}, "query": "SELECT * FROM t"})");
  CHECK(session.exec({{.stream = &stream}}).result.table.rows == 3);
}

TEST_CASE_FIXTURE(Fixture, "a session keeps a measured table between requests, until its file changes") {
  const auto first_values = [&] {
    return session
        .exec({.source = {"jobs/real.json"}, .overrides = {.set = {{"query", "SELECT k FROM a"}}}, .verify = true})
        .result.table.columns[0];
  };
  const data::Column first = first_values();
  CHECK(first_values().values == first.values);
  files->put("jobs/data/a.csv", "k\n7\n8\n9\n");
  CHECK(first_values().at(0) == Value(7L));
}

TEST_CASE_FIXTURE(Fixture, "exec reads a CSV file's columns only if the query needs them, and then from every row") {
  std::string text = "k,late,faulty,empty\n";
  for (int i = 0; i < 2000; ++i) text += "1,2,3,\n";
  files->put("jobs/data/a.csv", text + "1,0.5,n/a,7\n");
  const auto answer = [&](const std::string& query) {
    std::string value;
    const std::string refusal = refusal_of([&] {
      const data::Table rows = session.exec({{"jobs/real.json"}, {.set = {{"query", query}}}}).result.table;
      value = format_value(rows.columns[0].at(0), rows.columns[0].type);
    });
    return value.empty() ? refusal : value;
  };
  CHECK(answer("SELECT count(*) FROM a") == "2001");
  CHECK(answer("SELECT sum(late * k) FROM (SELECT * FROM a)") == "4000.5");
  CHECK(answer("SELECT sum(y) FROM a AS t(x, y, z, w)") == "4000.5");
  CHECK(answer("SELECT typeof(late) FROM a") == "double");
  CHECK(answer("SELECT max(empty) + 1 FROM a") == "8");
  CHECK(answer("SELECT * FROM a").c_str() == doctest::Contains("line 2002, column 7: 'n/a' does not fit faulty"));
}

TEST_CASE_FIXTURE(Fixture, "a join of real rows that runs away is refused with its predicted size") {
  std::string text = "k\n";
  for (int i = 0; i < 200'000; ++i) text += "1\n";
  files->put("jobs/data/a.csv", text);
  const Overrides square{.set = {{"query", "SELECT count(*) FROM a x JOIN a y USING (k)"}}};
  CHECK(refusal_of([&] {
          session.exec({{"jobs/real.json"}, square});
        }).c_str() == doctest::Contains("rows at one step"));
}

TEST_CASE_FIXTURE(Fixture, "a session reads a log's folder, rebuilds its query and fits a model") {
  const Source log{"logs/app"};
  CHECK(session.inspect({log}).queries.at(0).elapsed.value == doctest::Approx(6.617));
  const Answered<advise::Answer> replayed = session.run({log}).each.at(0);
  CHECK(replayed.origin->elapsed.value == doctest::Approx(6.617));
  files->put("rebuilt.json", session.rebuild({log}).scenario.json().dump());
  CHECK(session.run({{"rebuilt.json"}}).each[0].answer.prediction.seconds == replayed.answer.prediction.seconds);

  for (const std::string name : {"csv-all-columns", "csv-two-columns"})
    files->put(name, read_file(JOINSIM_ROOT "/tests/recordings/logs/" + name + ".zstd"));
  session.calibrate({.logs = {{"csv-all-columns"}, {"csv-two-columns"}}, .output = "model.json"});
  CHECK(session.run({.source = {"jobs/big.json"}, .simulation = {"model.json"}}).each[0].answer.prediction.seconds !=
        session.run({{"jobs/big.json"}}).each[0].answer.prediction.seconds);
}

TEST_CASE_FIXTURE(Fixture, "an example can be exported") {
  files->put("example.json", std::string(Session::example("hot-key").text));
  const Exported exported = session.export_job({.source = {"example.json"}, .folder = "check"});
  CHECK(exported.command.back() == "check/job.py");
  CHECK(text_of(exported.script).c_str() == Contains("SparkSession"));
}

TEST_CASE_FIXTURE(Fixture, "a bad setting is blamed on the place that gave it") {
  files->put("defaults.conf", "# ours\nspark.executor.memory lots\n");
  Overrides overrides{.properties_files = {"defaults.conf"}};
  const auto run = [&] { session.run({{"jobs/big.json"}, overrides}); };
  CHECK(refusal_of(run).starts_with("defaults.conf: line 2: spark.executor.memory"));
  overrides.conf = {{"spark.executor.memory", "more"}};
  CHECK(refusal_of(run).starts_with("--conf: spark.executor.memory"));
  overrides.conf = {{"spark.executor.memory", "4g"}};
  CHECK_NOTHROW(run());
}

TEST_CASE("two sessions at once keep their own files, threads and memory") {
  Fixture tight({.threads = 1, .memory = MiB}), roomy({.threads = 3});
  roomy.files->put("b.csv", "k,x\n1,mine\n");
  const ExecRequest real{.source = {"jobs/real.json"}, .output = "rows.csv"};
  const ExecRequest large{{"jobs/real.json"},
                          {.set = {{"tables.c", R"({"rows": 500000})"}, {"query", "SELECT n FROM c"}}}};
  std::latch start(2);
  const auto work = [&](Fixture& fixture) {
    start.arrive_and_wait();
    std::set<std::string> outcomes;
    for (int round = 0; round < 5; ++round) {
      const int threads = fixture.session.exec(real).threads;
      const bool is_refused =
          refusal_of([&] { fixture.session.exec(large); }).find("limit is 1 MiB") != std::string::npos;
      outcomes.insert(std::to_string(threads) + (is_refused ? " refused " : " ran ") + fixture.text_of("rows.csv"));
    }
    return outcomes;
  };
  auto other = std::async(std::launch::async, work, std::ref(tight));
  CHECK(work(roomy) == std::set<std::string>{"3 ran k,x\n1,mine\n"});
  CHECK(other.get() == std::set<std::string>{"1 refused k,x\n2,two\n3,three\n"});
}

}  // namespace joinsim::api
