#pragma once

#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

/// The stages that dominate a run, each with the cause of its time.
std::vector<symptom::SlowStage> slow_stages(const Trial& trial);

}  // namespace joinsim::advise
