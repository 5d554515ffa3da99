#include "advise/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advise/checklist.h"
#include "core/text.h"

namespace joinsim::advise {
namespace {

/// A fix's text, and the job's time with it.
using WorkingFix = std::optional<std::pair<std::string, Seconds>>;

bool helps(const Trial& before, sim::Outcome outcome, Seconds seconds) {
  constexpr double kWorthwhile = 0.95;
  return outcome == sim::Outcome::Ok && (!before.succeeds() || seconds < before.prediction.seconds * kWorthwhile);
}

WorkingFix try_table_fix(const Suspicion& suspicion, const Trial& trial, Evaluator& evaluator) {
  const auto change = suspicion.table_fix(evaluator);
  if (!change || !helps(trial, change->outcome_without, change->seconds_without)) return std::nullopt;
  return std::pair(change->runs_to_pay_off ? fmt::format("{}; the write pays off after {:.0f} runs", change->title,
                                                         *change->runs_to_pay_off)
                                           : change->statement,
                   change->seconds_without);
}

/// Raising one limit often only reveals the next, so a move that does may be followed by more.
WorkingFix try_move(const Move& first, bool raises_limit, const scenario::Document& document, const Trial& trial,
                    Evaluator& evaluator) {
  Moves moves{first};
  auto after = evaluator.attempt(applied(document, trial, moves));
  while (raises_limit && after && !after->succeeds() && moves.size() < 4) {
    const auto next = limit_move(*after);
    if (!next) break;
    if (std::erase_if(moves, [&](const Move& move) { return move.dial == next->dial; }) > 0 && moves.empty()) break;
    moves.push_back(*next);
    after = evaluator.attempt(applied(document, trial, moves));
  }
  if (!after || !helps(trial, after->prediction.outcome, after->prediction.seconds) ||
      (trial.succeeds() && is_at_risk(after->prediction, kHeadroom)))
    return std::nullopt;
  return std::pair(joined(moves, " ", [](const Move& move) { return move.how(); }), after->prediction.seconds);
}

/// Gives each suspicion the best of its fixes that work; of those that are about as good, the first.
void try_fixes(std::vector<Suspicion>& suspicions, const scenario::Document& document, const Trial& trial,
               Evaluator& evaluator) {
  constexpr std::size_t kMostTrials = 40;
  std::vector<std::pair<Suspicion*, const Move*>> jobs;  // no move stands for the table's fix
  for (auto& suspicion : suspicions) {
    for (const Move& move : suspicion.fixes) jobs.emplace_back(&suspicion, &move);
    if (suspicion.table_fix) jobs.emplace_back(&suspicion, nullptr);
  }
  jobs.resize(std::min({jobs.size(), kMostTrials, trial.trials_for(10 * kMostTrials)}));
  std::vector<WorkingFix> results(jobs.size());
  evaluator.in_parallel(jobs.size(), [&](std::size_t i) {
    const auto [suspicion, move] = jobs[i];
    results[i] = move == nullptr ? try_table_fix(*suspicion, trial, evaluator)
                                 : try_move(*move, suspicion->finding.kind == "limit", document, trial, evaluator);
  });
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Finding& finding = jobs[i].first->finding;
    if (results[i] && (!finding.seconds_after || results[i]->second < *finding.seconds_after * 0.95))
      std::tie(finding.fix, finding.seconds_after) = *results[i];
  }
}

}  // namespace

std::vector<Finding> find_findings(const scenario::Document& document, const Trial& trial, Evaluator& evaluator) {
  std::vector<Suspicion> suspicions = find_suspicions(document, trial);
  try_fixes(suspicions, document, trial, evaluator);
  std::vector<Finding> findings;
  for (auto& suspicion : suspicions) {
    if (suspicion.finding.kind == "estimate" && !suspicion.finding.seconds_after)
      suspicion.finding.text += "; ANALYZE TABLE would not speed up this query";
    if (suspicion.stands_alone || suspicion.finding.seconds_after) findings.push_back(std::move(suspicion.finding));
  }
  std::ranges::stable_sort(
      findings, {}, [](const Finding& finding) { return finding.seconds_after.value_or(Seconds(HUGE_VAL)).value; });
  return findings;
}

}  // namespace joinsim::advise
