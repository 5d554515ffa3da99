#include "advise/evaluator.h"
#include "advise/hinges.h"
#include "advise/plan_facts.h"
#include "plan/print.h"
#include "plan/subqueries.h"
#include "planner/estimate.h"

namespace joinsim::advise {

Explanation explain(const scenario::Document& document, const Context& context) {
  Evaluator evaluator(context);
  if (scenario::is_application(document))
    throw InputError("", "explain takes one query, not a whole application", "In a log, pick one with --query ID");
  Trial trial = evaluator.simulate(document, context.timeline);
  const prepare::Prepared& prepared = trial.prepared;
  Explanation explanation{
      .analyzed = prepared.analysis.plan, .optimized = prepared.optimized, .optimizer_notes = prepared.optimizer_notes};
  planner::Estimator estimator(prepared.scenario.conf);
  for_each_node_with_subqueries(prepared.optimized, [&](const NodePtr& node) {
    const planner::Estimate& estimate = estimator.of(node);
    explanation.beliefs[node.get()] = {estimate.size, estimate.rows};
  });
  const auto after = joins_of(trial.prediction.final_plan);
  for (const auto& [number, node] : joins_of(trial.prediction.initial_plan)) {
    explanation.joins.push_back({number, table_names(node->children[0]), table_names(node->children[1]),
                                 *node->as<Join>(),
                                 after.contains(number) ? std::optional(*after.at(number)->as<Join>()) : std::nullopt});
    const auto& sizes = trial.prediction.sizes;
    for (const NodePtr& planned : {node, after.contains(number) ? after.at(number) : node}) {
      if (sizes.contains(planned.get())) explanation.joins.back().rows = sizes.at(planned.get()).rows;
    }
  }
  explanation.answer = tested_answer(document, std::move(trial), evaluator);
  return explanation;
}

}  // namespace joinsim::advise
