#include "advise/replay_check.h"

#include <algorithm>
#include <cmath>

namespace joinsim::advise {
namespace {

double times_apart(Seconds a, Seconds b) {
  constexpr Seconds kTick{1e-3};
  return (std::max(a, b) + kTick) / (std::min(a, b) + kTick);
}

bool rests_on_miss(const ReplayCheck& check, const sim::Prediction& before, std::optional<Seconds> after) {
  if (check.agrees()) return false;
  if (check.has_wrong_outcome()) return true;
  return before.outcome == sim::Outcome::Ok && after && before.seconds / *after <= check.miss();
}

}  // namespace

double ReplayCheck::miss() const {
  return outcome == sim::Outcome::Ok && logged_outcome == outcome ? times_apart(seconds, logged_seconds) : 1;
}

bool ReplayCheck::agrees() const {
  constexpr double kClose = 1.1;
  return !has_wrong_outcome() && miss() <= kClose;
}

ReplayCheck check_replay(const sim::Prediction& replay, const std::string& logged_outcome, Seconds logged_seconds) {
  ReplayCheck check{replay.outcome, replay.logged_seconds(), replay.time.total(), std::nullopt, logged_seconds};
  for (const sim::Outcome outcome : kNamedValues<sim::Outcome>) {
    if (name_of(outcome) == logged_outcome) check.logged_outcome = outcome;
  }
  return check;
}

void hold_to(const ReplayCheck& check, Answer& answer) {
  constexpr double kEachTenfold = 1.25;  // about the error in growth that docs/accuracy.md gives
  constexpr double kWorthNaming = 2;
  const sim::Prediction& prediction = answer.prediction;
  const double distance = times_apart(prediction.time.total(), check.task_time);
  if (distance >= kWorthNaming) answer.doubts.emplace_back(doubt::FarFromLog{distance});
  const double factor = std::exp(std::hypot(std::log(times_apart(answer.high, prediction.seconds)),
                                            std::log(check.miss()), std::log(kEachTenfold) * std::log10(distance)));
  answer.low = prediction.seconds / factor;
  answer.high = prediction.seconds * factor;
  std::erase_if(answer.findings,
                [&](const Finding& finding) { return rests_on_miss(check, prediction, finding.fix.seconds_after); });
}

void hold_to(const ReplayCheck& check, Tuning& tuning, const scenario::Document& original) {
  hold_to(check, tuning.before);
  hold_to(check, tuning.after);
  if (!rests_on_miss(check, tuning.before.prediction, tuning.after.prediction.seconds)) return;
  tuning = {.before = tuning.before,
            .after = tuning.before,
            .deadline = tuning.deadline,
            .scenario = original,
            .safe = tuning.safe,
            .is_withheld = true,
            .simulations = tuning.simulations};
}

}  // namespace joinsim::advise
