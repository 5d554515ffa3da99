#include "advise/evaluator.h"
#include "advise/hinges.h"
#include "advise/plan_facts.h"
#include "core/error.h"
#include "plan/print.h"

namespace joinsim::advise {

Comparison compare(const std::vector<std::pair<std::string, scenario::Document>>& rows, const Context& context) {
  Evaluator evaluator(context);
  std::vector<Trial> trials(rows.size());
  evaluator.in_parallel(
      rows.size(),
      [&](std::size_t i) {
        try {
          trials[i] = evaluator.simulate(rows[i].second, context.timeline);
        } catch (const InputError& error) {
          throw i == 0 ? error : error.inside(rows[i].first);
        }
      },
      true);
  Comparison comparison;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (trials[i].succeeds() &&
        (!comparison.best || trials[i].prediction.seconds < trials[*comparison.best].prediction.seconds))
      comparison.best = i;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    comparison.ignored_hints.push_back(ignored_hints(trials[i].prediction.initial_plan));
    // The verdict speaks of these two.
    const bool decides = i == 0 || i == comparison.best;
    comparison.rows.push_back(decides ? tested_answer(rows[i].second, std::move(trials[i]), evaluator)
                                      : answer_of(std::move(trials[i]), context.model));
    comparison.rows.back().name = rows[i].first;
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
