#pragma once

#include "describe/summary.h"
#include "report/report.h"

namespace joinsim::report {

Report describe_report(const describe::Summary& summary);

}  // namespace joinsim::report
