#include "playground/quiz.h"

#include <algorithm>

#include "advise/plan_facts.h"
#include "plan/print.h"
#include "report/words.h"

namespace joinsim::playground {
namespace {

Json question(const char* text, std::vector<std::string> choices, const std::string& right) {
  if (std::ranges::count(choices, right) == 0) choices.push_back(right);
  return {{"text", text}, {"choices", choices}, {"right", right}};
}

Json about_outcome(const sim::Prediction& prediction) {
  using enum sim::Outcome;
  return question("How does the job end?",
                  report::words(std::vector{Ok, MaxResultSize, DriverOom, ExecutorOom, BroadcastTooLarge,
                                            BroadcastTimeout, ContainerKilled, DiskFull}),
                  report::words(prediction.outcome));
}

Json about_plan(const sim::Prediction& prediction) {
  using enum JoinAlgorithm;
  std::vector<std::string> choices;
  for (const JoinAlgorithm algorithm : {BroadcastHash, SortMerge, ShuffledHash, BroadcastNestedLoop, Cartesian})
    choices.push_back(to_string(algorithm));
  const auto joins = advise::joins_of(prediction.final_plan);
  return question("How does the first join run, in the end?", choices,
                  joins.empty() ? "it does not run" : to_string(*joins.begin()->second->as<Join>()->algorithm));
}

Json about_time(const sim::Prediction& prediction) {
  const std::vector<std::string> choices{"under 10 seconds",      "10 seconds to a minute", "1 to 10 minutes",
                                         "10 minutes to an hour", "over an hour",           "it fails"};
  constexpr std::array kBounds{10, 60, 600, 3600};
  const auto band = std::ranges::count_if(kBounds, [&](int bound) { return prediction.seconds.value >= bound; });
  return question("How long does the job take?", choices, prediction.failure ? choices.back() : choices[band]);
}

Json about_rows(const advise::Answer& answer) {
  const std::vector<std::string> choices{"none", "fewer than its largest table has", "as many as its largest table has",
                                         "more than its largest table has", "it fails"};
  double most = 0;
  for (const scenario::Table& table : answer.subject->tables) most = std::max(most, table.rows);
  const double rows = answer.prediction.output_rows;
  const int band = rows < 0.5 ? 0 : rows < most * 0.99 ? 1 : rows <= most * 1.01 ? 2 : 3;
  return question("How many rows does the query give?", choices,
                  answer.prediction.failure ? choices.back() : choices[band]);
}

}  // namespace

Json quiz_for(const advise::Answer& answer) {
  return {{"outcome", about_outcome(answer.prediction)},
          {"plan", about_plan(answer.prediction)},
          {"time", about_time(answer.prediction)},
          {"rows", about_rows(answer)}};
}

}  // namespace joinsim::playground
