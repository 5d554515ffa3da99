#include "advise/evaluator.h"
#include "advise/plan_facts.h"
#include "core/error.h"
#include "plan/print.h"

namespace joinsim::advise {

Comparison compare(const std::vector<std::pair<std::string, scenario::Document>>& rows, const Context& context) {
  Evaluator evaluator(context);
  Comparison comparison{std::vector<Answer>(rows.size()), std::vector<std::vector<IgnoredHint>>(rows.size())};
  evaluator.in_parallel(
      rows.size(),
      [&](std::size_t i) {
        try {
          comparison.rows[i] = answer_of(evaluator.simulate(rows[i].second, context.timeline), context.model);
        } catch (const InputError& error) {
          throw i == 0 ? error : error.inside(rows[i].first);
        }
        comparison.rows[i].name = rows[i].first;
        comparison.ignored_hints[i] = ignored_hints(comparison.rows[i].prediction.initial_plan);
      },
      true);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const sim::Prediction& prediction = comparison.rows[i].prediction;
    if (prediction.outcome == sim::Outcome::Ok &&
        (!comparison.best || prediction.seconds < comparison.rows[*comparison.best].prediction.seconds))
      comparison.best = i;
  }
  return comparison;
}

Comparison compare_strategies(const scenario::Document& document, int join, const Context& context) {
  const scenario::Document own = document.with("strategy", "null").with("strategy_join", "null");
  std::vector<std::pair<std::string, scenario::Document>> rows{{"Spark's choice", own}};
  for (const Strategy strategy : {Strategy::Broadcast, Strategy::Merge, Strategy::ShuffleHash, Strategy::NestedLoop}) {
    const scenario::Document forced = own.with("strategy", to_string(strategy));
    rows.emplace_back(to_string(strategy), join == 0 ? forced : forced.with("strategy_join", std::to_string(join)));
  }
  return compare(rows, context);
}

}  // namespace joinsim::advise
