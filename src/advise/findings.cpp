#include "advise/findings.h"

#include <algorithm>
#include <cmath>

#include "advise/apply.h"
#include "advise/candidates.h"
#include "advise/checklist.h"
#include "advise/gain.h"

namespace joinsim::advise {
namespace {

constexpr double kWorthwhile = 0.95;

bool helps(const Trial& before, Seconds seconds) {
  return !before.succeeds() || seconds < before.prediction.seconds * kWorthwhile;
}

/// Raising one limit often only reveals the next, so a move that does may be followed by more.
std::optional<Fix> try_move(const Move& first, bool needs_gain, const scenario::Document& document, const Trial& trial,
                            Evaluator& evaluator) {
  const bool raises_limit = std::holds_alternative<moves::RaiseLimit>(first);
  Moves moves{first};
  auto after = attempt_moves(document, trial, moves, evaluator);
  while (raises_limit && after && !after->succeeds() && moves.size() < 4) {
    const auto next = limit_move(*after);
    if (!next) break;
    const Dial dial = effect_of(*next).dial;
    if (std::erase_if(moves, [&](const Move& move) { return effect_of(move).dial == dial; }) > 0 && moves.empty())
      break;
    moves.emplace_back(*next);
    after = attempt_moves(document, trial, moves, evaluator);
  }
  if (!after || !after->succeeds() || (trial.succeeds() && is_at_risk(after->prediction, kHeadroom)))
    return std::nullopt;
  const Seconds doubted = doubted_time(trial.prediction, after->prediction, evaluator.context().model);
  if (needs_gain && !helps(trial, doubted)) return std::nullopt;
  return fix_of(std::move(moves), *after);
}

/// Gives each suspicion the best of its fixes that work; of those that are about as good, the first. False if
/// there was no time to try them all.
bool try_fixes(std::vector<Suspicion>& suspicions, const scenario::Document& document, const Trial& trial,
               Evaluator& evaluator) {
  constexpr std::size_t kMostTrials = 40, kMostSmallTrials = 300;
  std::vector<std::pair<Suspicion*, const Move*>> jobs;  // no move stands for the table's fix
  for (auto& suspicion : suspicions) {
    if (!suspicion.stands_alone && suspicion.stake < (1 - kWorthwhile) / 2) continue;
    for (const Move& move : suspicion.fixes) jobs.emplace_back(&suspicion, &move);
    if (suspicion.table_fix) jobs.emplace_back(&suspicion, nullptr);
  }
  // A job that fails is worth one try however large it is.
  const std::size_t time_for = std::max<std::size_t>(trial.trials_for(kMostSmallTrials), trial.succeeds() ? 0 : 1);
  const bool tries_all = jobs.size() <= time_for;
  std::ranges::stable_sort(jobs, std::greater(), [](const auto& job) { return job.first->stake; });
  jobs.resize(std::min({jobs.size(), kMostTrials, time_for}));
  std::vector<std::optional<Fix>> results(jobs.size());
  evaluator.in_parallel(jobs.size(), [&](std::size_t i) {
    const auto [suspicion, move] = jobs[i];
    results[i] = move == nullptr ? suspicion->table_fix(evaluator)
                                 : try_move(*move, suspicion->needs_gain, document, trial, evaluator);
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!results[i] || (jobs[i].first->needs_gain && !helps(trial, *results[i]->seconds_after))) continue;
    Fix& best = jobs[i].first->finding.fix;
    if (!best.seconds_after || *results[i]->seconds_after < *best.seconds_after * 0.95) best = std::move(*results[i]);
  }
  return tries_all;
}

}  // namespace

Findings find_findings(const scenario::Document& document, const Trial& trial, Evaluator& evaluator) {
  std::vector<Suspicion> suspicions = find_suspicions(document, trial);
  const bool is_complete = try_fixes(suspicions, document, trial, evaluator);
  std::vector<Finding> findings;
  for (auto& suspicion : suspicions) {
    if (suspicion.stands_alone || suspicion.finding.fix.seconds_after) findings.push_back(std::move(suspicion.finding));
  }
  std::ranges::stable_sort(
      findings, {}, [](const Finding& finding) { return finding.fix.seconds_after.value_or(Seconds(HUGE_VAL)).value; });
  return {std::move(findings), is_complete};
}

}  // namespace joinsim::advise
