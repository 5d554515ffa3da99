#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/verify.h"
#include "report/report.h"

namespace joinsim::report {

struct Execution {
  exec::Result result;
  Seconds load_time;
  int threads = 0;
  std::optional<exec::Verification> verification;
  std::vector<scenario::Assumption> assumptions;
  bool shows_rows = true;
  std::string variant;     // if it is one of several
  std::string written_to;  // the file that holds the rows, if any
};

/// Its page shows the first rows. Its JSON and its sheet hold none: exec_rows.h writes those.
Report exec_report(const Execution& execution);

}  // namespace joinsim::report
