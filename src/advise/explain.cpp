#include <fmt/format.h>

#include "advise/evaluator.h"
#include "advise/plan_facts.h"
#include "plan/print.h"
#include "planner/estimate.h"

namespace joinsim::advise {

Explanation explain(const scenario::Document& document, const Context& context) {
  Trial trial = Evaluator(context).simulate(document, context.timeline);
  const prepare::Prepared& prepared = trial.prepared;
  Explanation explanation{
      .analyzed = prepared.analyzed, .optimized = prepared.optimized, .optimizer_notes = prepared.optimizer_notes};
  planner::Estimator estimator(prepared.scenario.conf);
  explanation.optimized_with_estimates = tree_string(prepared.optimized, [&](const NodePtr& node) {
    const planner::Estimate& estimate = estimator.of(node);
    return fmt::format(", Statistics(sizeInBytes={}{})", planner::format_estimate(estimate.size),
                       estimate.rows ? fmt::format(", rowCount={:.3g}", *estimate.rows) : "");
  });
  const auto after = joins_of(trial.prediction.final_plan);
  for (const auto& [number, node] : joins_of(trial.prediction.initial_plan)) {
    const Join& join = *node->as<Join>();
    explanation.joins.push_back({number,
                                 fmt::format("{} {} join {}", tables_text(node->children[0]), to_string(join.type),
                                             tables_text(node->children[1])),
                                 join,
                                 after.contains(number) ? std::optional(*after.at(number)->as<Join>()) : std::nullopt});
  }
  explanation.answer = answer_of(std::move(trial), context.model);
  return explanation;
}

}  // namespace joinsim::advise
