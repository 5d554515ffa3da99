// explains.jsonl is what Spark 4.1.2 printed for tools/spark/record_explains.py.
#include "plan_text/explain_text.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/text.h"
#include "plan/shape.h"
#include "plan_text/syntax.h"
#include "prepare/printed_plan.h"
#include "refusal.h"
#include "scratch.h"

namespace joinsim::plan_text {
namespace {

using Json = nlohmann::ordered_json;

const std::vector<Json>& explains() {
  static const std::vector<Json> all = [] {
    std::vector<Json> read;
    const std::string lines = read_file(JOINSIM_ROOT "/tests/plan_text/explains.jsonl");
    for (const std::string_view line : lines_in(trim(lines))) read.push_back(Json::parse(line));
    return read;
  }();
  return all;
}

std::string printed(const std::string& query, const std::string& mode) {
  return std::ranges::find_if(explains(),
                              [&](const Json& each) { return each["query"] == query && each["mode"] == mode; })
      ->at("text");
}

scenario::Document document_of(const std::string& text) {
  measure::TableCache tables;
  return prepare::reconciled(scenario::Document(Json{{"plan", text}}), tables);
}

Shape shape_from(const scenario::Document& document) {
  return shape_of(prepare::initial_plan(prepare::prepare(document.load())));
}

TEST_CASE("each mode gives Spark's first plan, before and after AQE") {
  using enum JoinAlgorithm;
  const std::map<std::string, std::vector<JoinAlgorithm>> joins{{"star", {BroadcastHash, SortMerge}},
                                                                {"subquery", {BroadcastHash}},
                                                                {"reuse", {SortMerge}},
                                                                {"range", {BroadcastNestedLoop}}};
  for (const Json& each : explains()) {
    INFO(each["query"].dump(), each["mode"].dump());
    const Shape shape = shape_from(document_of(each["text"]));
    std::vector<JoinAlgorithm> ours;
    std::ranges::transform(shape.joins, std::back_inserter(ours), &JoinShape::algorithm);
    CHECK(ours == joins.at(each["query"]));
    CHECK(shape == shape_from(document_of(printed(each["query"], "simple before"))));
  }
}

TEST_CASE("a plan reads the same however it was pasted") {
  struct Paste {
    std::string above, before, after, below;
  };
  for (const std::string mode : {"simple before", "simple after", "formatted after"}) {
    const std::string text = printed("star", mode);
    for (const Paste& paste : {Paste{"", "    ", "\n"}, Paste{"Why is this slow?\n```\n", "", "\r\n", "```\nThanks"},
                               Paste{"", "> ", "\n"}, Paste{"", "", "\r"}, Paste{"", "\x1b[32m", "\x1b[0m\n"},
                               Paste{"+------+\n|plan  |\n+------+\n", "|", "  |\n", "+------+"}}) {
      INFO(mode, " pasted as ", paste.above, paste.before);
      std::string pasted = paste.above;
      for (const std::string_view line : lines_in(text)) pasted.append(paste.before).append(line).append(paste.after);
      CHECK(shape_from(document_of(pasted + paste.below)) == shape_from(document_of(text)));
    }
  }
}

TEST_CASE("the cost mode gives the sizes, and the others assume them") {
  const auto assumes_size = [](const std::string& mode) {
    return std::ranges::count(prepare::prepare(document_of(printed("star", mode)).load()).scenario.assumptions,
                              "tables.sales.size", &scenario::Assumption::key) > 0;
  };
  CHECK_FALSE(assumes_size("cost before"));
  CHECK(assumes_size("simple before"));
}

TEST_CASE("a printed plan follows a new threshold") {
  const auto document =
      document_of(printed("star", "simple before")).with("conf.spark.sql.autoBroadcastJoinThreshold", "-1");
  CHECK(shape_from(document).broadcasts == 0);
}

TEST_CASE("a join keeps the hint that the text states, and tables of one name stay apart") {
  const auto document = document_of(R"(== Optimized Logical Plan ==
Join Inner, (k#1L = k#2L), rightHint=(strategy=broadcast)
:- Relation [k#1L] parquet
+- Relation [k#2L] parquet

== Physical Plan ==
BroadcastHashJoin [k#1L], [k#2L], Inner, BuildRight, false
:- FileScan parquet [k#1L] Format: Parquet, Location: InMemoryFileIndex(1 paths)[file:/old/sales], ReadSchema: struct<k:bigint>
+- BroadcastExchange HashedRelationBroadcastMode(List(input[0, bigint, false]),false)
   +- FileScan parquet [k#2L] Format: Parquet, Location: InMemoryFileIndex(1 paths)[file:/new/sales], ReadSchema: struct<k:bigint>
)");
  CHECK(document.json()["tables"].size() == 2);
  CHECK(shape_from(document.with("conf.spark.sql.autoBroadcastJoinThreshold", "-1")).broadcasts == 1);
}

TEST_CASE("a group's key that is renamed stays the key, so its join needs no further shuffle") {
  const auto document = document_of(R"(== Physical Plan ==
SortMergeJoin [s_when#5L], [k#9L], Inner
:- HashAggregate(keys=[day#1L], functions=[sum(s_units#2L)], output=[s_when#5L, s_sold#6L])
:  +- Exchange hashpartitioning(day#1L, 200), ENSURE_REQUIREMENTS
:     +- HashAggregate(keys=[day#1L], functions=[partial_sum(s_units#2L)], output=[day#1L, sum#7L])
:        +- FileScan parquet [day#1L,s_units#2L] Location: InMemoryFileIndex(1 paths)[file:/a], ReadSchema: struct<day:bigint,s_units:bigint>
+- Exchange hashpartitioning(k#9L, 200), ENSURE_REQUIREMENTS
   +- FileScan parquet [k#9L] Location: InMemoryFileIndex(1 paths)[file:/b], ReadSchema: struct<k:bigint>
)");
  CHECK(shape_from(document).exchanges == 2);
}

TEST_CASE("a text that holds no single physical plan says so") {
  const std::string simple = printed("star", "simple before"), extended = printed("star", "extended before");
  CHECK(refusal_of([&] { physical_tree(simple + simple); }).find("several") != kNowhere);
  CHECK(refusal_of([&] { physical_tree(extended.substr(0, extended.find("== Physical"))); }).find("no physical plan") !=
        kNowhere);
}

TEST_CASE("a damaged plan is read or refused, and nothing else") {
  std::mt19937 random(5);
  int read = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = explains()[random() % explains().size()]["text"];
    for (int cut = 0; cut < 3; ++cut) text.erase(random() % text.size(), random() % 40);
    CAPTURE(text);
    read += refusal_of([&] { shape_from(document_of(text)); }) == "no refusal" ? 1 : 0;
  }
  CHECK(read > 150);
}

}  // namespace
}  // namespace joinsim::plan_text
