#pragma once

#include "report/report.h"

namespace joinsim::report {

/// Takes each built-in scenario's name and description.
Report examples_report(const std::vector<std::pair<std::string, std::string>>& examples);

}  // namespace joinsim::report
