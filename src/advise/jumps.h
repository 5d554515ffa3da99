#pragma once

#include <optional>
#include <vector>

#include "advise/answers.h"
#include "advise/evaluator.h"

// Why a time jumps while the plan and the outcome stay as they are.
namespace joinsim::advise {

std::vector<StageLoad> loads_of(const Trial& trial);

/// The cause, as it stands at `from`, if the time changes by more than an input that is `times` as large explains.
std::optional<Flip::Load> cause_of_jump(const SweepPoint& from, const SweepPoint& to, double times);

/// The same trait of the same stage at another point.
Flip::Load load_at(const SweepPoint& point, Flip::Load load);

}  // namespace joinsim::advise
