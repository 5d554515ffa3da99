#pragma once

#include <vector>

#include "advise/evaluator.h"

namespace joinsim::advise {

struct Findings {
  std::vector<Finding> list;
  bool is_complete = true;  // there was time to try every fix
};

/// What is wrong with this run, each with its best simulated fix, largest gain first. A healthy run has none.
Findings find_findings(const scenario::Document& document, const Trial& trial, Evaluator& evaluator);

}  // namespace joinsim::advise
