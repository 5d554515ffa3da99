#include <algorithm>
#include <cmath>

#include "advise/evaluator.h"
#include "advise/hinges.h"
#include "advise/plan_facts.h"
#include "core/error.h"
#include "plan/print.h"

namespace joinsim::advise {
namespace {

/// Other columns or another format change one of a table's rows and size, and leave the other. Two logs are two runs of
/// one job, whatever they read.
bool has_same_data(const scenario::Scenario& one, const scenario::Scenario& other) {
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= 0.01 * std::max(a, b); };
  return (one.is_logged() && other.is_logged()) || std::ranges::all_of(one.tables, [&](const scenario::Table& table) {
           const scenario::Table* twin = other.find(table.name);
           return twin == nullptr || is_near(table.rows, twin->rows) || is_near(table.size.value, twin->size.value);
         });
}

std::vector<League> leagues_of(const std::vector<Trial>& trials) {
  std::vector<League> leagues;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    auto league = std::ranges::find_if(leagues, [&](const League& known) {
      return has_same_data(trials[known.rows.front()].prepared.scenario, trials[i].prepared.scenario);
    });
    if (league == leagues.end()) league = leagues.emplace(league);
    league->rows.push_back(i);
    if (trials[i].succeeds() &&
        (!league->best || trials[i].prediction.seconds < trials[*league->best].prediction.seconds))
      league->best = i;
  }
  std::ranges::stable_sort(leagues, std::greater(),
                           [](const League& league) { return league.best ? league.rows.size() : 0; });
  return leagues;
}

}  // namespace

Comparison compare(const std::vector<std::pair<std::string, scenario::Document>>& rows, const Context& context) {
  Evaluator evaluator(context);
  std::vector<Trial> trials(rows.size());
  evaluator.in_parallel(
      rows.size(),
      [&](std::size_t i) {
        try {
          trials[i] = evaluator.simulate(rows[i].second, context.timeline,
                                         context.is_rough ? sim::Batching::EvenStages : sim::Batching::LongStages);
        } catch (const InputError& error) {
          throw i == 0 ? error : error.inside(rows[i].first);
        }
      },
      true);
  Comparison comparison{.leagues = leagues_of(trials)};
  if (rows.empty()) return comparison;
  comparison.best = comparison.leagues.front().best;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    comparison.ignored_hints.push_back(ignored_hints(trials[i].prediction.initial_plan));
    // The verdict speaks of these two.
    const bool decides = i == comparison.leagues.front().rows.front() || i == comparison.best;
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
