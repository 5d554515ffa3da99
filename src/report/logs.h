#pragma once

#include <string>
#include <vector>

#include "advise/replay_check.h"
#include "calibrate/calibrate.h"
#include "eventlog/inspection.h"
#include "report/report.h"

// The reports that start from event logs.
namespace joinsim::report {

Report inspect_report(const eventlog::Inspection& inspection);
Report calibrate_report(const calibrate::Calibration& calibration, const std::string& model_file);

/// Where a scenario came from, if that was a log.
struct LogOrigin {
  std::string name;
  Seconds elapsed;
  bool failed = false;
  std::vector<std::string> notes;
  advise::ReplayCheck check;
};

/// Where it came from, and any miss of the replay, in a sentence or two.
std::string origin_text(const LogOrigin& origin);

/// Adds what the query took in the log, any miss of the replay, and what the log could not tell.
void add_origin(Report& report, const LogOrigin& origin);

}  // namespace joinsim::report
