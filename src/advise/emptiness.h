#pragma once

#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

/// The guesses about columns' values by which a join or a filter is left with no rows.
std::vector<Hinge> guesses_behind_emptiness(const Trial& trial, const std::vector<scenario::Assumption>& assumptions);

}  // namespace joinsim::advise
