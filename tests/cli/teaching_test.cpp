#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/program.h"

namespace joinsim::cli::teaching_test {
namespace {

/// What a command prints about a built-in lesson.
std::string about(const std::string& lesson, std::vector<std::string> words, ExitStatus expected = kAnswered) {
  words.insert(words.begin() + 1, JOINSIM_ROOT "/scenarios/" + lesson + ".json");
  std::istringstream in;
  std::ostringstream out, err;
  Console console(in, out, err, {});
  const ExitStatus status = run_program(words, console);
  REQUIRE_MESSAGE(status == expected, err.str());
  return out.str() + (status == kAnswered ? "" : err.str());
}

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("exec takes every variant in turn") {
  std::vector<std::pair<std::string, std::size_t>> rows;
  for (const auto& one : nlohmann::json::parse(about("join-types", {"exec", "--variant", "all", "--format", "json"})))
    rows.emplace_back(one["input"], one["rows"].size());
  CHECK(rows ==
        decltype(rows){{"inner", 3}, {"left", 5}, {"right", 5}, {"full", 7}, {"semi", 2}, {"anti", 2}, {"cross", 20}});
  CHECK(has(about("join-types", {"exec", "--variant", "all"}), "Variant cross"));
  CHECK(has(about("join-types", {"exec", "--variant", "all", "--format", "csv"}, kBadInput), "one variant"));
}

TEST_CASE("compare ranks a row only among those with tables of its size") {
  const std::string text = about("partition-count", {"compare"});
  CHECK(text.starts_with("Fastest with orders of 1 TiB, customers of 50 GiB: 5000,"));
  CHECK(nlohmann::json::parse(about("hot-key", {"compare", "--format", "json"}))["best"] == "aqe-split");
}

TEST_CASE("no strategy is called fastest on seven rows") {
  CHECK(about("first-broadcast", {"compare"}).starts_with("These tables are too small"));
}

TEST_CASE("a sweep shows sizes as people write them, and two that are close as different") {
  const std::string text = about("four-strategies", {"sweep", "--vary", "tables.products.size=1MB..1GB:3"});
  CHECK(has(text, "32 MiB"));
  CHECK(has(text, "goes from 10 MiB to 10.0"));
}

TEST_CASE("a time that no bar can show gets none") {
  CHECK(has(about("four-strategies", {"compare"}), "off the scale"));
}

TEST_CASE("a job that waits hours for one task gets no green verdict") {
  CHECK(has(about("hot-key", {"run", "--variant", "aqe-off", "--format", "html"}), R"(<h1 class="caution">Succeeds)"));
  CHECK(has(about("hot-key", {"run", "--variant", "aqe-off"}), "straggler"));
  CHECK_FALSE(has(about("hot-key", {"run", "--variant", "aqe-split"}), "straggler"));
}

TEST_CASE("every report states its query, its sizes and its overrides") {
  for (std::vector<std::string> words :
       std::vector<std::vector<std::string>>{{"run"},
                                             {"explain"},
                                             {"compare"},
                                             {"strategies"},
                                             {"tune"},
                                             {"sweep", "--vary", "spark.executor.cores=2,4"}}) {
    words.insert(words.end(), {"--set", "tables.orders.size=3GB", "--conf", "spark.hadoop.fs.s3a.secret.key=hunter2"});
    const std::string text = about("four-strategies", words);
    CAPTURE(text);
    for (const char* part :
         {"SELECT * FROM orders JOIN products", "100 MiB stored as parquet", "tables.orders.size=3GB"})
      CHECK(has(text, part));
    CHECK_FALSE(has(text, "hunter2"));
  }
}

TEST_CASE("explain gives its reasons before its trees, and counts the filler columns") {
  const std::string text = about("four-strategies", {"explain"});
  CHECK(text.find("Join 1") < text.find("Physical plan"));
  CHECK(has(text, "... 8 more columns"));
  CHECK_FALSE(has(text, "more_2#"));
}

TEST_CASE("the strategy table has the figures of compare") {
  const auto table = nlohmann::json::parse(about("four-strategies", {"strategies", "--format", "json"}))["strategies"];
  const auto rows = nlohmann::json::parse(about("four-strategies", {"compare", "--format", "json"}))["rows"];
  REQUIRE(table.size() == 4);
  for (std::size_t i = 0; i < table.size(); ++i)
    CHECK(table[i]["seconds"].get<double>() == doctest::Approx(rows[i + 1]["seconds"].get<double>()).epsilon(1e-3));
  CHECK(table[2]["hint"] == "SHUFFLE_HASH");
}

TEST_CASE("exec --steps shows Spark's hash of each key") {
  // Spark's hash(1) is -559580957, whose remainder of 3 is 1.
  const std::string text = about("join-types", {"exec", "--steps", "--strategy", "merge"});
  CHECK(has(text, "-559580957"));
  CHECK(has(text, "L1: 1 → 1"));
  CHECK(has(text, "The join gives 3 rows"));
  CHECK_FALSE(has(text, "Nested loop"));
}

}  // namespace joinsim::cli::teaching_test
