#pragma once

#include <string>
#include <vector>

#include "advise/answers.h"
#include "report/report.h"

namespace joinsim::report {

/// What one answer is about.
struct Question {
  std::string name;
  advise::Subject subject;
  std::vector<advise::Edit> overrides;  // what a variant or an option changed in the input
};

/// States the first in full, and how each other one differs from it.
void add_questions(Report& report, const std::vector<Question>& questions);

}  // namespace joinsim::report
