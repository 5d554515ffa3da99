#pragma once

#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

/// What is wrong with this run, each with its best simulated fix, largest gain first. A healthy run has none.
std::vector<Finding> find_findings(const scenario::Document& document, const Trial& trial, Evaluator& evaluator);

}  // namespace joinsim::advise
