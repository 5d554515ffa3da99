#pragma once

#include <string>

#include "advise/answers.h"
#include "report/report.h"

// The report of each command that simulates.
namespace joinsim::report {

/// As in Spark's EXPLAIN.
enum class ExplainMode { Simple, Extended, Cost, Formatted };

Report run_report(const advise::Answer& answer);
Report explain_report(const advise::Explanation& explanation, ExplainMode mode);
Report compare_report(const advise::Comparison& comparison);
/// Of Spark's own choice and then each strategy: what the textbooks say of them, beside what they would do here.
Report strategies_report(const advise::Comparison& comparison);
Report sweep_report(const advise::Sweep& sweep);
Report tune_report(const advise::Tuning& tuning);

/// The plans before and after AQE, for Graphviz.
std::string plan_dot(const sim::Prediction& prediction);

/// The stages and the timeline in the Trace Event format, which Perfetto opens.
std::string trace_json(const sim::Prediction& prediction);

}  // namespace joinsim::report
