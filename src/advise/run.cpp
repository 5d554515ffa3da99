#include <fmt/format.h>

#include <algorithm>

#include "advise/evaluator.h"
#include "advise/findings.h"
#include "plan/shape.h"

namespace joinsim::advise {
namespace {

/// Capacity never changes a plan, and changes the outcome only near its limit.
bool could_matter(const scenario::Assumption& assumption, const sim::Prediction& prediction) {
  const bool is_capacity = assumption.key.ends_with("memory") || assumption.key.ends_with("disk_space");
  if (!is_capacity) return true;
  constexpr double kNear = 0.3;
  return std::ranges::any_of(prediction.margins, [&](const sim::Margin& margin) {
    return margin.setting == assumption.key && margin.is_fatal() &&
           margin.used > (assumption.key.ends_with("memory") ? kNear : 0.5) * margin.limit;
  });
}

std::string difference(const sim::Prediction& base, const sim::Prediction& other) {
  if (other.outcome != base.outcome)
    return other.outcome == sim::Outcome::Ok ? "it succeeds" : "it fails with " + sim::to_string(other.outcome);
  const Shape shape = shape_of(other.final_plan);
  return other.outcome == sim::Outcome::Ok && shape.joins != shape_of(base.final_plan).joins
             ? "the plan is " + to_string(shape)
             : "";
}

void test_assumptions(const scenario::Document& document, Trial& trial, Evaluator& evaluator) {
  std::vector<std::pair<scenario::Assumption*, std::string>> cases;
  for (auto& assumption : trial.prepared.scenario.assumptions) {
    for (const auto& value : assumption.alternatives) {
      if (could_matter(assumption, trial.prediction)) cases.emplace_back(&assumption, value);
    }
  }
  constexpr double kMostTrials = 400;
  if (const std::size_t most = trial.trials_for(kMostTrials); cases.size() > most) {
    trial.prepared.scenario.warnings.emplace_back(
        "The job is too large to try every assumption, so some that are not marked may also change the result");
    cases.resize(most);
  }
  std::vector<std::string> changes(cases.size());
  evaluator.in_parallel(cases.size(), [&](std::size_t i) {
    if (const auto other =
            evaluator.attempt(document.with(cases[i].first->key, cases[i].second), sim::Batching::Always))
      changes[i] = difference(trial.prediction, other->prediction);
  });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!changes[i].empty() && cases[i].first->flips.empty())
      cases[i].first->flips = fmt::format("at {} {}", cases[i].second, changes[i]);
  }
}

}  // namespace

Answer run(const scenario::Document& document, const Context& context) {
  Evaluator evaluator(context);
  Trial trial = evaluator.simulate(document, context.timeline);
  test_assumptions(document, trial, evaluator);
  auto findings = find_findings(document, trial, evaluator);
  Answer answer = answer_of(std::move(trial), context.model);
  answer.findings = std::move(findings);
  return answer;
}

}  // namespace joinsim::advise
