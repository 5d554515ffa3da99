#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

/// A job that would pass a fatal limit if it grew by this share has little room.
inline constexpr double kHeadroom = 0.2;

/// A symptom, and the fixes to try on it.
struct Suspicion {
  Finding finding;
  Moves fixes;
  bool stands_alone = false;  // it is reported even if no fix helps
  std::function<std::optional<Fix>(Evaluator&)> table_fix;
  double stake = 1;        // the share of the tasks' time that its fixes could change
  bool needs_gain = true;  // or else its fix is for the sake of the result
};

/// Reads the symptoms off one prediction. The result refers to both arguments.
std::vector<Suspicion> find_suspicions(const scenario::Document& document, const Trial& trial);

}  // namespace joinsim::advise
