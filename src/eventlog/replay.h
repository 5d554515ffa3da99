#pragma once

#include <map>
#include <string>
#include <vector>

#include "eventlog/measured.h"
#include "plan_text/read_plan.h"
#include "scenario/document.h"

namespace joinsim::eventlog {

struct Application;
struct Query;

/// One query of a log as a scenario, beside what Spark measured.
struct Replay {
  std::string name;
  scenario::Document scenario;        // it has each stage's sizes and tasks, but none of the driver's pauses yet
  Seconds start, elapsed;             // the first counts from the start of the first query that was asked for
  std::vector<MeasuredStage> stages;  // pairwise with the scenario's
  std::map<int, plan_text::PrintedJoin> first_joins, last_joins;  // before and after AQE
  std::vector<std::string> notes;                                 // what the log could not tell
  bool failed = false;                                            // or never ended: its figures are lower bounds
  std::string outcome;                                            // as `run` names them, or "failed" or "unfinished"

  /// False if an operator or source keeps its measured cost, so that it is no use to fit on.
  [[nodiscard]] bool is_modelled() const;
};

/// Throws an InputError that names what is missing, if the log does not hold enough.
Replay replay_of(const Application& application, const Query& query);

/// A few other queries that succeeded, the longest first.
std::vector<Replay> replays_beside(const Application& application, const Query& query);

/// Every query that ran a task, and every stage outside SQL, in order of their starts. They have one cluster.
std::vector<Replay> replays_of(const Application& application);

}  // namespace joinsim::eventlog
