#include <fmt/format.h>

#include "plan/print.h"
#include "planner/estimate.h"
#include "report/answers.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/script_parts.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

std::string choice_text(const std::optional<Join>& join) {
  if (!join || !join->algorithm) return "";
  std::string text = to_string(*join->algorithm);
  if (join->build) text += *join->build == Side::Left ? ", building the left side" : ", building the right side";
  return join->skew ? text + ", with skewed partitions split" : text;
}

void add_reasons(Page& page, const Join& join) {
  Table table{{{""}, {""}, {""}}};
  for (const auto& reason : join.reasons) {
    const Tone tone = reason.chosen ? Tone::Good : Tone::Muted;
    table.rows.push_back(
        {Cell(reason.chosen ? "yes" : "no", tone), Cell(to_string(reason.algorithm), tone), words(reason)});
  }
  page.add(std::move(table));
  for (const auto& hint : join.ignored_hints)
    page.add(Paragraph{sentence("Hint ignored: " + words(hint)), Tone::Caution});
}

void add_join(Page& page, const advise::JoinExplanation& join) {
  const std::string before = choice_text(join.initial), after = choice_text(join.final);
  page.add(Heading{fmt::format("Join {}: {}", join.number, join_title(join))});
  page.add(Paragraph{sentence(before)});
  page.sheet.rows.push_back({static_cast<double>(join.number), join_title(join), before, after});
  add_reasons(page, join.initial);
  if (after == before) return;
  page.add(Paragraph{join.final ? sentence("After AQE: " + after) : "AQE removes it."});
  if (join.final && join.final->algorithm != join.initial.algorithm) add_reasons(page, *join.final);
}

std::string physical_text(const NodePtr& plan, const sim::Prediction& prediction, ExplainMode mode) {
  if (!plan) return "";
  if (mode == ExplainMode::Formatted) return formatted_string(plan);
  return tree_string(plan, [&](const NodePtr& node) -> std::string {
    const auto size = prediction.sizes.find(node.get());
    if (mode != ExplainMode::Cost || size == prediction.sizes.end()) return "";
    return fmt::format(", Actual(size={}, rows={})", format_size(size->second.bytes), format_count(size->second.rows));
  });
}

/// The tree of EXPLAIN COST.
std::string tree_with_beliefs(const advise::Explanation& explanation) {
  return tree_string(explanation.optimized, [&](const NodePtr& node) -> std::string {
    const auto found = explanation.beliefs.find(node.get());
    if (found == explanation.beliefs.end()) return "";
    const advise::Belief& belief = found->second;
    return fmt::format(", Statistics(sizeInBytes={}{})", planner::format_estimate(belief.size),
                       belief.rows ? fmt::format(", rowCount={:.3g}", *belief.rows) : "");
  });
}

void add_trees(Page& page, const advise::Explanation& explanation, ExplainMode mode) {
  const sim::Prediction& prediction = explanation.answer.prediction;
  if (mode == ExplainMode::Extended) {
    page.add_section("Analyzed logical plan", Code{tree_string(explanation.analyzed)});
    page.add_section("Optimized logical plan", Code{tree_string(explanation.optimized)});
  } else if (mode == ExplainMode::Cost) {
    page.add_section("Optimized logical plan, with Spark's estimates", Code{tree_with_beliefs(explanation)});
  }
  // Sizes hang on the nodes of the plan that ran.
  const bool shows_run = !prediction.adaptive && mode == ExplainMode::Cost && prediction.final_plan;
  page.add_section(prediction.adaptive ? "Physical plan before AQE" : "Physical plan",
                   Code{physical_text(shows_run ? prediction.final_plan : prediction.initial_plan, prediction, mode)});
  if (prediction.adaptive) {
    page.add_section("Physical plan after AQE", Code{physical_text(prediction.final_plan, prediction, mode)});
  }
}

}  // namespace

Report explain_report(const advise::Explanation& explanation, ExplainMode mode) {
  const advise::Answer& answer = explanation.answer;
  Page page{.title = page_title("explain", answer.name), .sheet = {{"join", "title", "initial", "final"}}};
  add_verdict(page, answer);
  add_script(page, answer.prediction);
  add_step_plans(page, answer.prediction, mode == ExplainMode::Formatted);
  add_trees(page, explanation, mode);
  add_plan_figures(page, answer.prediction);
  for (const auto& join : explanation.joins) add_join(page, join);
  page.add_section("The optimiser", list_of(words(explanation.optimizer_notes)));
  page.add_section("Adaptive execution", list_of(words(answer.prediction.aqe_notes)));
  add_assumptions(page, answer.assumptions, answer.hinges);
  return {std::move(page), json_of(explanation)};
}

}  // namespace joinsim::report
