// Each file of claims maps a scenario to its variants ("" for none), and each variant to what must hold of it.
// A figure's claim is a value that it equals, "a or b", or a comparison: "> 100M", "~ 1.5B" (within 10%),
// "< 0.5 x merge" (half of the same figure in the variant "merge"). A list holds several claims.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "advise/commands.h"
#include "core/disk_files.h"
#include "core/text.h"
#include "exec/executor.h"
#include "plan/print.h"
#include "plan/shape.h"
#include "prepare/prepare.h"

using namespace joinsim;
using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

namespace {

fs::path tests_folder() { return JOINSIM_ROOT "/tests/lessons"; }

std::string text_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

scenario::Document document_at(const fs::path& path) {
  return scenario::Document::parse(text_of(path), on_disk(path.parent_path()));
}

std::string operators_of(const Shape& shape) {
  return joined(shape.joins, ", ", [](const JoinShape& join) { return to_string(join.algorithm); });
}

Json predicted_figures(const scenario::Document& document) {
  const sim::Prediction run = advise::predict(document, {}).prediction;
  const Shape shape = shape_of(run.final_plan);
  Seconds longest;
  for (const sim::StageResult& stage : run.stages) longest = std::max(longest, stage.longest_task);
  std::size_t ignored_hints = 0;
  for_each_node(run.initial_plan, [&](const NodePtr& node) {
    if (const Join* join = node->as<Join>()) ignored_hints += join->ignored_hints.size();
  });
  return {{"outcome", to_string(run.outcome)},
          {"initial_joins", operators_of(shape_of(run.initial_plan))},
          {"joins", operators_of(shape)},
          {"build", !shape.joins.empty() && shape.joins[0].build == Side::Left ? "left" : "right"},
          {"skew", std::ranges::any_of(shape.joins, &JoinShape::skew)},
          {"exchanges", shape.exchanges},
          {"broadcasts", shape.broadcasts},
          {"sorts", shape.sorts},
          {"ignored_hints", ignored_hints},
          {"rows", run.output_rows},
          {"seconds", run.seconds.value},
          {"tasks", run.tasks},
          {"last_stage_tasks", run.stages.empty() ? 0 : run.stages.back().tasks},
          {"longest_task_share", longest / run.seconds},
          {"largest_task_rows", run.max_task_shuffle_rows},
          {"shuffle_bytes", run.shuffle_bytes.value},
          {"spill_bytes", run.spill_bytes.value},
          {"spill_memory_bytes", run.spill_memory_bytes.value}};
}

Json executed_figure(const scenario::Document& document, const std::string& figure) {
  const prepare::Prepared prepared = prepare::prepare(document.load());
  const data::Table result = exec::execute(prepared.scenario, prepare::initial_plan(prepared)).table;
  if (figure == "executed_rows") return result.rows;
  return to_number(result.columns[0].at(0), result.columns[0].type);
}

/// A scenario's variants, each simulated once.
class Lesson {
 public:
  explicit Lesson(const fs::path& path) : document_(document_at(path)) {}

  Json figure(const std::string& variant, const std::string& name) {
    const scenario::Document document = variant.empty() ? document_ : document_.variant(variant);
    if (name == "executed_rows" || name == "first_value") return executed_figure(document, name);
    if (!predicted_.contains(variant)) predicted_[variant] = predicted_figures(document);
    return predicted_[variant].at(name);
  }

  bool holds(const std::string& variant, const std::string& name, const Json& claim) {
    if (claim.is_array()) return std::ranges::all_of(claim, [&](const Json& one) { return holds(variant, name, one); });
    const Json actual = figure(variant, name);
    if (!claim.is_string()) return actual == claim;
    const auto text = claim.get<std::string>();
    if (actual.is_string())
      return (" or " + text + " or ").find(" or " + actual.get<std::string>() + " or ") != text.npos;
    const std::size_t times = text.find(" x ");
    const double bound = parse_count(text.substr(1, times - 1)).value() *
                         (times == text.npos ? 1 : figure(text.substr(times + 3), name).get<double>());
    const auto number = actual.get<double>();
    return text[0] == '<' ? number < bound : text[0] == '>' ? number > bound : std::abs(number - bound) <= 0.1 * bound;
  }

 private:
  scenario::Document document_;
  Json predicted_;
};

void check_claims(const fs::path& folder, const Json& claims) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().stem().string();
    if (entry.path().extension() != ".json") continue;
    REQUIRE_MESSAGE(claims.contains(name), name, " has no claims");
    Lesson lesson(entry.path());
    for (const auto& variant : claims[name].items()) {
      for (const auto& claim : variant.value().items()) {
        CHECK_MESSAGE(lesson.holds(variant.key(), claim.key(), claim.value()), name, "/", variant.key(), ": ",
                      claim.key(), " is ", lesson.figure(variant.key(), claim.key()).dump(), ", not ",
                      claim.value().dump());
      }
    }
  }
}

}  // namespace

TEST_CASE("each shipped scenario makes its point") {
  check_claims(JOINSIM_ROOT "/scenarios", Json::parse(text_of(tests_folder() / "lesson_claims.json")));
}

TEST_CASE("each field report gets its answer") {
  check_claims(tests_folder() / "field_reports", Json::parse(text_of(tests_folder() / "field_report_claims.json")));
}

TEST_CASE("TPC-DS queries at 1 TB join on their keys, finish and return rows") {
  const scenario::Document tables = document_at(tests_folder() / "tpcds/tables.json");
  int queries = 0;
  for (const auto& entry : fs::directory_iterator(tests_folder() / "tpcds")) {
    if (entry.path().extension() != ".sql") continue;
    const std::string query = entry.path().filename().string();
    CAPTURE(query);
    const Json figures = predicted_figures(tables.with("query_file", query));
    CHECK(figures["outcome"] == "ok");
    CHECK(figures["rows"].get<double>() > 0.5);
    CHECK(figures["seconds"].get<double>() < 3600);
    const auto joins = figures["initial_joins"].get<std::string>();
    CHECK(joins.find("Join") != joins.npos);
    CHECK(joins.find("Cartesian") == joins.npos);
    CHECK(joins.find("NestedLoop") == joins.npos);
    ++queries;
  }
  CHECK(queries >= 20);
}
