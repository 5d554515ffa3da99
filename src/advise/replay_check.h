#pragma once

#include <optional>
#include <string>

#include "advise/answers.h"

namespace joinsim::advise {

/// A logged query as joinsim replays it, beside what Spark did. Every answer about that log is held to it.
struct ReplayCheck {
  sim::Outcome outcome = sim::Outcome::Ok;
  Seconds seconds;
  Seconds task_time;
  std::optional<sim::Outcome> logged_outcome;  // none if it never ended, or failed for a reason that is not modelled
  Seconds logged_seconds;

  [[nodiscard]] bool has_wrong_outcome() const { return logged_outcome && *logged_outcome != outcome; }
  /// How many times the longer of the two times is the shorter; 1 unless both succeeded.
  [[nodiscard]] double miss() const;
  [[nodiscard]] bool agrees() const;
};

/// `logged_outcome` is as in the JSON output.
ReplayCheck check_replay(const sim::Prediction& replay, const std::string& logged_outcome, Seconds logged_seconds);

/// Widens the range by the replay's miss and by the distance from the log, and drops the fixes that may rest on that
/// miss.
void hold_to(const ReplayCheck& check, Answer& answer);
/// The same for advice, of which `original` is the input.
void hold_to(const ReplayCheck& check, Tuning& tuning, const scenario::Document& original);

}  // namespace joinsim::advise
