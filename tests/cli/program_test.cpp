#include "cli/program.h"

#include <doctest/doctest.h>

#include <boost/algorithm/string/erase.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "report/characters.h"
#include "scratch.h"

namespace joinsim::cli {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

const char* const kJob = R"json({
  "conf": { "spark.executor.instances": 10, "spark.executor.cores": 4, "spark.executor.memory": "8g", "spark.driver.memory": "2g" },
  "tables": { "orders": { "size": "20GB" }, "products": { "size": "50MB" } },
  "query": "SELECT * FROM orders JOIN products USING (product_id)"
})json";

const char* const kLog = JOINSIM_ROOT "/tests/eventlog/logs/small-merge.zstd";

struct Result {
  ExitStatus status;
  std::string out, err;
};

Result run(const Words& words, const std::string& input = kJob, Console::Abilities abilities = {}) {
  std::istringstream in(input);
  std::ostringstream out, err;
  Console console(in, out, err, abilities);
  const ExitStatus status = run_program(words, console);
  return {status, out.str(), err.str()};
}

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Json answer(const Words& words, const std::string& input = kJob) {
  const Result result = run(words + Words{"--format", "json"}, input);
  INFO(result.err);
  REQUIRE(result.status == kAnswered);
  return Json::parse(result.out);
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::string first_join(const Json& run) { return run["plan"]["initial"]["joins"][0]["operator"]; }

std::vector<Words> simulating_commands() {
  return {{"run", "-"},
          {"explain", "-"},
          {"compare", "-"},
          {"sweep", "-", "--vary", "spark.sql.shuffle.partitions=10,100"},
          {"tune", "-"}};
}

TEST_CASE("run gives the verdict first, and every field of the JSON answer") {
  CHECK(run({"run", "-"}).out.starts_with("Succeeds in about "));
  const Json json = answer({"run", "-"});
  CHECK(json["outcome"] == "ok");
  CHECK(json["seconds_range"][0] < json["seconds"]);
  CHECK(json["seconds_range"][1] > json["seconds"]);
  CHECK(json["plan"]["initial"] ==
        Json::parse(R"({"joins": [{"operator": "SortMergeJoin", "type": "Inner", "build": null, "skew": false}],
                                                  "exchanges": 2, "broadcasts": 0, "sorts": 2})"));
  for (const char* count : {"output_rows", "tasks", "shuffle_bytes", "max_task_shuffle_rows"}) CHECK(json[count] > 0);
  for (const char* list : {"assumptions", "stages", "margins"}) CHECK_FALSE(json[list].empty());
}

TEST_CASE("text fits 100 columns, and has colour only on a terminal") {
  for (const Words& words :
       {Words{"run", "-"}, {"compare", "-"}, {"tune", "-"}, {"inspect", kLog}, {"example"}, {"--help"}}) {
    CAPTURE(words[0]);
    const std::string text = run(words).out;
    CHECK_FALSE(holds(text, "\x1b"));
    for (const auto& line : report::printable_lines(text)) {
      if (!holds(line, "SELECT")) CHECK(report::display_width(line) <= 100);
    }
    CHECK(holds(run(words, kJob, {.colour = true}).out, "\x1b["));
  }
}

TEST_CASE("--conf outranks a properties file, which outranks the scenario") {
  Scratch scratch;
  const Words with_file{"run", "-", "--properties-file",
                        scratch.write("defaults.conf", "spark.sql.autoBroadcastJoinThreshold 100m\nother 1\n")};
  CHECK(first_join(answer(with_file)) == "BroadcastHashJoin");
  CHECK(holds(run(with_file).err, "warning: "));
  CHECK(first_join(answer(Words{"run", "--conf", "spark.sql.autoBroadcastJoinThreshold=-1"} +
                          Words(with_file.begin() + 1, with_file.end()))) == "SortMergeJoin");
}

TEST_CASE("--set, --strategy and --variant change the scenario") {
  CHECK(first_join(answer({"run", "-", "--set", "tables.products.size=1MB"})) == "BroadcastHashJoin");
  CHECK(first_join(answer({"run", "-", "--strategy", "shuffle_hash", "--join", "1"})) == "ShuffledHashJoin");
  Json job = Json::parse(kJob);
  job["variants"] = {{"as is", Json::object()}, {"hinted", {{"strategy", "broadcast"}}}};
  CHECK(first_join(answer({"run", "-", "--variant", "hinted"}, job.dump())) == "BroadcastHashJoin");
  CHECK(answer({"run", "-", "--variant", "all"}, job.dump()).size() == 2);
  CHECK(answer({"compare", "-"}, job.dump())["rows"][1]["name"] == "hinted");
}

TEST_CASE("a predicted failure is an answer, unless --check is given") {
  const Words doomed{"run", "-", "--strategy", "broadcast", "--set", "tables.products.size=15GB"};
  CHECK(run(doomed).out.starts_with("Fails after "));
  CHECK(run(doomed).status == kAnswered);
  CHECK(answer(doomed)["failure"]["needed_bytes"] > answer(doomed)["failure"]["available_bytes"]);
  CHECK(run(doomed + Words{"--check"}).status == kCheckFailed);
  CHECK(run({"run", "-", "--check"}).status == kAnswered);
}

TEST_CASE("against a baseline, the check fails for another strategy or a slowdown, and for nothing else") {
  Scratch scratch;
  const std::string baseline = scratch.write("baseline.json", answer({"run", "-"}).dump());
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, ""},
      {{"--set", "tables.orders.size=10GB"}, ""},
      {{"--set", "tables.orders.size=40GB"}, "longer"},
      {{"--set", "tables.orders.size=25GB", "--headroom", "60%"}, ""},
      {{"--strategy", "shuffle_hash"}, "from SortMergeJoin to ShuffledHashJoin"},
      {{"--strategy", "broadcast", "--set", "tables.products.size=15GB"}, "it fails"}};
  for (const auto& [change, reason] : cases) {
    const Words words = Words{"run", "-", "--baseline", baseline} + change;
    const Result result = run(words + Words{"--check"});
    INFO(result.out, result.err);
    CHECK(result.status == (reason.empty() ? kAnswered : kCheckFailed));
    CHECK(holds(result.err, reason));
    CHECK(run(words).status == kAnswered);
    CHECK(answer(words)["check"]["passes"] == reason.empty());
  }
}

TEST_CASE("several jobs are matched to a baseline by name, and summed up in Markdown") {
  Scratch scratch;
  const std::string steady = scratch.write("steady.json", kJob), grown = scratch.write("a|grown.json", kJob),
                    added = scratch.write("added.json", kJob);
  const std::string baseline = scratch.write("baseline.json", answer({"run", grown, steady}).dump());
  Json larger = Json::parse(kJob);
  larger["tables"]["orders"]["size"] = "60GB";
  scratch.write("a|grown.json", larger.dump());

  const Result result = run({"run", steady, grown, added, "--check", "--baseline", baseline, "--format", "markdown"});
  INFO(result.out);
  CHECK(result.status == kCheckFailed);
  for (const char* part :
       {"fails for 1 of 3 jobs", "steady.json | passes |", "a\\|grown.json | FAILS |", "added.json | passes | new |"})
    CHECK_MESSAGE(holds(result.out, part), std::string(part));

  const Result unmatched = run({"run", added, "--check", "--baseline", baseline});
  CHECK(unmatched.status == kBadInput);
  CHECK(holds(unmatched.err, "none of these jobs"));
  for (const char* text : {"", "7", "[]", "{}", "[1]", kJob})
    CHECK(run({"run", steady, "--check", "--baseline", scratch.write("bad.json", text)}).status == kBadInput);
}

TEST_CASE("tune fails the check only if no cluster meets its deadline") {
  const Words tune{"tune", "-", "--resize", "--goal", "cost", "--check", "--deadline"};
  CHECK(answer(tune + Words{"1min"})["meets_deadline"] == true);
  const Result late = run(tune + Words{"10ms"});
  CHECK(late.status == kCheckFailed);
  CHECK(late.out.starts_with("Nothing that was tried ends within"));
}

TEST_CASE("bad input gets one message that names it, status 2 and no output") {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"rnu"}, "Did you mean 'run'?"},
      {{"job.json"}, "joinsim run job.json"},
      {{"explain"}, "INPUT is missing"},
      {{"explain", "-", "-"}, "one argument too many"},
      {{"tune", "-", "--deadline", "soon"}, "--deadline: 'soon' is not a time"},
      {{"tune", "-", "--deadline", "0s"}, "--deadline: it must be longer"},
      {{"run", "-", "--baseline", "no/such.json"}, "no/such.json: cannot open it"},
      {{"run", "-", "--baseline", JOINSIM_ROOT "/scenarios/star-schema.json"}, "it holds no answer"},
      {{"run", "no/such.json"}, "no/such.json: cannot open it"},
      {{"run", "-", "--stratgy", "merge"}, "Did you mean '--strategy'?"},
      {{"run", "-", "--format", "jsn"}, "Did you mean 'json'?"},
      {{"run", "-", "--format"}, "--format"},
      {{"run", "-", "--seed", "x"}, "--seed: 'x' is not a whole number"},
      {{"run", "-", "--join", "1"}, "Add --strategy"},
      {{"run", "-", "--conf", "tables.orders.size=1TB"}, "Use --set"},
      {{"run", "-", "--set", "tables.orders.size"}, "KEY=VALUE"},
      {{"run", "-", "--set", "tables.orders.size=10 MBs"}, "standard input: tables.orders.size"},
      {{"run", "-", "--query", "1"}, "this is a scenario"},
      {{"run", "-", "--model", kLog}, "small-merge.zstd"},
      {{"run", "-", "--trace", "no/such/trace.json"}, "cannot write it"},
      {{"run", kLog, "--query", "5"}, "no query 5"},
      {{"sweep", "-"}, "nothing to vary"},
      {{"inspect", "-"}, "not a Spark event log"},
      {{"calibrate", kLog}, "Add -o FILE"},
      {{"example", "no-such-lesson"}, "lists them"}};
  for (const auto& one : cases) {
    const Result result = run(one.first);
    CAPTURE(one.second);
    CAPTURE(result.err);
    CHECK(result.status == kBadInput);
    CHECK(result.out.empty());
    CHECK(holds(result.err, one.second));
    CHECK(result.err.rfind("joinsim: ") == 0);
  }
}

TEST_CASE("hostile names stay text in every format of every command") {
  const std::string table = "<script>|\"\x1b[2J", variant = "=1+1";
  Json job = Json::parse(kJob);
  job["name"] = variant;
  job["tables"] = {{table, {{"size", "1GB"}}}, {"b", {{"size", "50MB"}}}};
  job["query"] = "SELECT * FROM `" + table + "` JOIN b USING (`" + table + "k`)";
  job["variants"] = {{variant, Json::object()}, {table, Json::object()}};
  for (const Words& words : simulating_commands()) {
    for (const std::string format : {"text", "markdown", "csv", "json", "html"}) {
      CAPTURE(words[0]);
      CAPTURE(format);
      const Result result = run(words + Words{"--format", format, "--variant", "all"}, job.dump());
      REQUIRE(result.status == kAnswered);
      CHECK_FALSE(holds(result.out + result.err, "\x1b"));
      if (format == "html") CHECK_FALSE(holds(result.out, "<script"));
      if (format == "csv") CHECK_FALSE((holds(result.out, "\n=") || holds(result.out, ",=")));
      if (format == "markdown") CHECK(holds(result.out, "\\<script\\>\\|"));
    }
  }
  CHECK(holds(run({"explain", "-", "--format", "dot"}, job.dump()).out, R"(<script>|\"\\u001b[2J)"));
  CHECK_FALSE(holds(run({"run", table}).err, "\x1b"));
}

TEST_CASE("the same seed gives the same bytes") {
  for (const Words& words : simulating_commands())
    CHECK(run(words + Words{"--seed", "5"}).out == run(words + Words{"--seed", "5"}).out);
}

TEST_CASE("a page needs no other file, and a trace holds every task") {
  const std::string page = run({"run", "-", "--format", "html"}).out;
  for (const char* picture :
       {"The plan, which AQE leaves", "costs most", "The stages through time", "Tasks on ", "partitions written by"})
    CHECK(holds(page, picture));
  const std::string rest =
      boost::erase_all_copy(boost::erase_all_copy(page, R"(xmlns="http://www.w3.org/2000/svg")"), R"(href="#)");
  for (const char* link : {"://", "src=", "href="}) CHECK_FALSE(holds(rest, link));

  const Scratch scratch;
  const std::string path = scratch.path() / "trace.json";
  const double tasks = answer({"run", "-", "--trace", path})["tasks"];
  const Json trace = Json::parse(read_file(path));
  double traced = 0;
  for (const auto& event : trace["traceEvents"])
    traced += event["args"].contains("mostly") ? event["args"]["tasks"].get<double>() : 0;
  CHECK(traced == tasks);
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 1);
}

TEST_CASE("every example can be piped into run") {
  const Json examples = answer({"example"});
  REQUIRE(examples.size() > 10);
  for (const auto& example : examples) {
    CHECK_FALSE(example["description"].get<std::string>().empty());
    CHECK(answer({"run", "-"}, run({"example", example["name"]}).out)["seconds"] > 0);
  }
}

TEST_CASE("every command has help, and stands in the man page and the completion") {
  const std::string man = run({"manual", "man"}).out, bash = run({"manual", "bash"}).out,
                    docs = read_file(JOINSIM_ROOT "/docs/commands.md");
  for (const auto& command : all_commands()) {
    CAPTURE(command.name);
    CHECK(holds(run({command.name, "--help"}).out, command.examples.front()));
    CHECK(holds(man, ".SS \\&" + command.name));
    for (const auto& option : command.options) {
      CAPTURE(option.name);
      CHECK(holds(bash, "--" + option.name));
      CHECK(holds(docs, "--" + option.name));
    }
  }
  CHECK(run({"--version"}).out.starts_with("joinsim 0."));
}

TEST_CASE("a log is replayed, answers what-if, and prints as a scenario that gives the same answer") {
  const Words network{"--set", "cluster.network=10Gbit"};
  const Json replay = answer(Words{"run", kLog} + network);
  CHECK(replay["log"]["seconds"] == 6.617);
  CHECK(replay["seconds"].get<double>() == doctest::Approx(6.617).epsilon(0.1));
  CHECK(answer(Words{"run", kLog, "--strategy", "broadcast"} + network)["seconds"].get<double>() ==
        doctest::Approx(2.12).epsilon(0.3));

  const std::string scenario = run(Words{"inspect", kLog, "--scenario"} + network).out;
  CHECK(answer({"run", "-"}, scenario)["seconds"] == replay["seconds"]);
  const Json grown = answer({"run", "-", "--set", "tables.facts.scale=5"}, scenario);
  CHECK(grown["output_rows"].get<double>() == doctest::Approx(5 * replay["output_rows"].get<double>()));
  CHECK(answer(Words{"run", "-"} + network, read_file(kLog))["seconds"] == replay["seconds"]);
}

TEST_CASE("calibrate writes a model that run takes") {
  const Scratch scratch;
  const std::string model = scratch.path() / "model.json", logs = JOINSIM_ROOT "/tests/recordings/logs/";
  const Json fit = answer({"calibrate", logs + "csv-all-columns.zstd", logs + "csv-two-columns.zstd",
                           logs + "count-distinct-default.zstd", "-o", model});
  CHECK(fit["queries"].size() == 3);
  CHECK_FALSE(fit["undetermined"].empty());
  CHECK(answer({"run", "-", "--model", model})["seconds"] != answer({"run", "-"})["seconds"]);
}

}  // namespace
}  // namespace joinsim::cli
