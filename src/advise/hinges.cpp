#include "advise/hinges.h"

#include <algorithm>

#include "advise/alternatives.h"
#include "advise/emptiness.h"
#include "advise/plan_facts.h"
#include "core/overloaded.h"

namespace joinsim::advise {
namespace {

using Consequence = decltype(Hinge::Turn::to);

bool differ_by(double factor, double a, double b) { return std::max(a, b) >= factor * std::min(a, b); }

/// None against some, or a thousandfold. A factor just short of that counts, as the usual guess is 1,000 values.
bool are_far_apart(double rows, double other) {
  constexpr double kThousandfold = 990;
  return (rows < 0.5) != (other < 0.5) || differ_by(kThousandfold, std::max(rows, 1.0), std::max(other, 1.0));
}

std::optional<turn::Rows> turn_of_rows(const sim::Prediction& base, const sim::Prediction& other) {
  if (are_far_apart(base.output_rows, other.output_rows)) return turn::Rows{{}, base.output_rows, other.output_rows};
  const auto others = joins_of(other.final_plan);
  for (const auto& [number, node] : joins_of(base.final_plan)) {
    if (!others.contains(number)) continue;
    const double before = base.sizes.at(node.get()).rows, after = other.sizes.at(others.at(number).get()).rows;
    if (are_far_apart(before, after)) return turn::Rows{number, before, after};
  }
  return std::nullopt;
}

/// The gravest way in which the other prediction is another answer.
std::optional<Consequence> consequence(const sim::Prediction& base, const sim::Prediction& other) {
  constexpr double kBeyondAnyRange = 10;
  if (other.outcome != base.outcome) return other.outcome;
  if (other.outcome != sim::Outcome::Ok) return std::nullopt;
  if (const auto rows = turn_of_rows(base, other)) return *rows;
  if (Shape shape = shape_of(other.final_plan); shape.joins != shape_of(base.final_plan).joins) return shape;
  if (differ_by(kBeyondAnyRange, base.seconds.value, other.seconds.value)) return turn::Time{other.seconds};
  return std::nullopt;
}

std::optional<Trial> trial_with(const Alternative& alternative, const std::string& key,
                                const scenario::Document& document, const Trial& trial, Evaluator& evaluator) {
  constexpr auto kRough = sim::Batching::Always;
  return std::visit(
      Overloaded{[&](const std::string& value) { return evaluator.attempt(document.with(key, value), kRough); },
                 [&](const Alternative::Change& change) {
                   scenario::Scenario changed = trial.prepared.scenario;
                   changed.query = trial.prepared.written_query;
                   change(changed);
                   return evaluator.attempt(std::move(changed), kRough);
                 }},
      alternative.how);
}

}  // namespace

Answer tested_answer(const scenario::Document& document, Trial trial, Evaluator& evaluator) {
  constexpr double kMostTrials = 300;
  if (trial.is_application() || trial.prepared.scenario.is_logged() || evaluator.context().is_quick)
    return answer_of(std::move(trial), evaluator.context().model);
  const std::vector<scenario::Assumption> assumptions = trial.assumptions();
  std::vector<Hinge> hinges = guesses_behind_emptiness(trial, assumptions);
  std::vector<std::pair<std::size_t, Alternative>> cases;
  for (std::size_t i = 0; i < assumptions.size(); ++i) {
    for (auto& alternative : alternatives_to(assumptions[i], trial)) cases.emplace_back(i, std::move(alternative));
  }
  const std::size_t tried = std::min(cases.size(), trial.trials_for(kMostTrials));
  std::vector<std::optional<Consequence>> found(tried);
  evaluator.in_parallel(tried, [&](std::size_t i) {
    if (const auto other = trial_with(cases[i].second, assumptions[cases[i].first].key, document, trial, evaluator))
      found[i] = consequence(trial.prediction, other->prediction);
  });
  for (std::size_t i = 0; i < tried; ++i) {
    if (found[i]) hinges.push_back({cases[i].first, Hinge::Turn{cases[i].second.figure, std::move(*found[i])}});
  }
  std::ranges::stable_sort(hinges, {}, &Hinge::assumption);
  const auto same_assumption = [](const Hinge& a, const Hinge& b) { return a.assumption == b.assumption; };
  hinges.erase(std::unique(hinges.begin(), hinges.end(), same_assumption), hinges.end());

  Answer answer = answer_of(std::move(trial), evaluator.context().model);
  answer.hinges = std::move(hinges);
  answer.is_cut_short = tried < cases.size();
  return answer;
}

}  // namespace joinsim::advise
