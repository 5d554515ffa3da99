#include <fmt/format.h>

#include "core/text.h"
#include "plan/print.h"
#include "planner/estimate.h"
#include "report/answers.h"
#include "report/join_reasons.h"
#include "report/json.h"
#include "report/phrases.h"
#include "report/script_parts.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "report/words.h"

namespace joinsim::report {
namespace {

void add_join(Page& page, const advise::JoinExplanation& join) {
  page.add(Heading{fmt::format("Join {}: {}", join.number, join_title(join)), join_anchor(join.number)});
  page.sheet.rows.push_back(
      {static_cast<double>(join.number), join_title(join), choice_text(join.initial), choice_text(join.final)});
  for (auto& part : join_reasons(join.initial, join.final).parts)
    std::visit([&](auto& block) { page.add(std::move(block)); }, part);
}

/// The columns that only fill a table's files, "more_1#2, more_2#3", are counted rather than listed.
Code without_filler(std::string_view tree) {
  constexpr std::string_view kFirst = "more_", kNext = ", more_", kRest = "0123456789#L";
  std::string text;
  for (std::size_t at = 0; (at = tree.find(kFirst)) != std::string_view::npos;) {
    std::size_t end = std::min(tree.find_first_not_of(kRest, at + kFirst.size()), tree.size()), count = 1;
    for (; tree.substr(end).starts_with(kNext) && tree.substr(end + kNext.size(), 1).find_first_of("123456789") == 0;
         ++count)
      end = std::min(tree.find_first_not_of(kRest, end + kNext.size()), tree.size());
    const bool is_run = count > 1 && (at == 0 || !is_word_character(tree[at - 1]));
    text += is_run ? fmt::format("{}... {} more columns", tree.substr(0, at), count) : std::string(tree.substr(0, end));
    tree.remove_prefix(end);
  }
  return {text.append(tree)};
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
    page.add_section("Analyzed logical plan", without_filler(tree_string(explanation.analyzed)));
    page.add_section("Optimized logical plan", without_filler(tree_string(explanation.optimized)));
  } else if (mode == ExplainMode::Cost) {
    page.add_section("Optimized logical plan, with Spark's estimates", without_filler(tree_with_beliefs(explanation)));
  }
  // Sizes hang on the nodes of the plan that ran.
  const bool shows_run = !prediction.adaptive && mode == ExplainMode::Cost && prediction.final_plan;
  page.add_section(
      prediction.adaptive ? "Physical plan before AQE" : "Physical plan",
      without_filler(physical_text(shows_run ? prediction.final_plan : prediction.initial_plan, prediction, mode)));
  if (prediction.adaptive) {
    page.add_section("Physical plan after AQE", without_filler(physical_text(prediction.final_plan, prediction, mode)));
  }
}

}  // namespace

Report explain_report(const advise::Explanation& explanation, ExplainMode mode) {
  const advise::Answer& answer = explanation.answer;
  Page page{.title = page_title("explain", answer.name), .sheet = {{"join", "title", "initial", "final"}}};
  add_verdict(page, answer);
  add_script(page, answer.prediction);
  for (const auto& join : explanation.joins) add_join(page, join);
  page.add_section("The optimiser", list_of(words(explanation.optimizer_notes)));
  page.add_section("Adaptive execution", list_of(words(answer.prediction.aqe_notes)));
  add_step_plans(page, answer.prediction, mode == ExplainMode::Formatted);
  add_trees(page, explanation, mode);
  add_plan_figures(page, answer.prediction, Reasons::OnThePage);
  add_assumptions(page, answer.assumptions, answer.hinges);
  return {std::move(page), json_of(explanation)};
}

}  // namespace joinsim::report
