#pragma once

#include <string>
#include <string_view>

namespace joinsim::eventlog {

/// The outcome that Spark's error text stands for, as `run` names it: "driver_oom". Any other failure is "failed".
std::string outcome_of_error(std::string_view error);

}  // namespace joinsim::eventlog
