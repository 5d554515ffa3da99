#pragma once

#include <string>
#include <vector>

#include "eventlog/sketch.h"

namespace joinsim::eventlog {

/// The lines of the query: one WITH entry for each step.
std::vector<std::string> sql_of(const Sketch& sketch);

}  // namespace joinsim::eventlog
