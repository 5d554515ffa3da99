#pragma once

#include <string>
#include <vector>

#include "eventlog/query_run.h"

namespace joinsim::eventlog {

/// A logged plan as EXPLAIN would print it, without plumbing, paths and constants.
struct PlanLines {
  std::string text;
  std::vector<const LoggedNode*> nodes;  // of each line
};

PlanLines plan_lines(const QueryRun& run);

}  // namespace joinsim::eventlog
