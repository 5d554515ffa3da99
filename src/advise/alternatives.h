#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

/// Something else that might be true in place of a guess.
struct Alternative {
  /// Changes the completed scenario, so that no other guess moves with it.
  using Change = std::function<void(scenario::Scenario&)>;

  OtherFigure figure;
  std::variant<std::string, Change> how;  // the first is a value for the assumption's key
};

/// The ends of what is plausible; none where no other figure could turn this trial's answer.
std::vector<Alternative> alternatives_to(const scenario::Assumption& assumption, const Trial& trial);

}  // namespace joinsim::advise
