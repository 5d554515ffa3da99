#pragma once

#include <functional>
#include <string>
#include <vector>

#include "eventlog/measured.h"
#include "plan/node.h"
#include "scenario/document.h"

namespace joinsim::eventlog {

struct Application;
struct Query;

/// One query of a log as a scenario, beside what Spark measured. The scenario holds none of the elapsed times.
struct Replay {
  std::string name;
  scenario::Document scenario;
  Seconds elapsed;
  /// In order of submission. Stages that compute no part of the plan, such as a file listing, are left out. The
  /// sampling before a global sort counts as part of the stage that it samples.
  std::vector<MeasuredStage> stages;
  std::vector<MeasuredBroadcast> broadcasts;
  std::vector<std::string> notes;  // what the log could not tell
  bool failed = false;             // or never ended: its figures are lower bounds
  bool is_modelled = true;         // false if an operator or source keeps its measured cost, so it is no use to fit on
};

/// A scenario's physical plan before AQE. It shows where the logged query must have had a hint.
using InitialPlanner = std::function<NodePtr(const scenario::Document&)>;

/// Throws an InputError that names what is missing, if the log does not hold enough.
Replay replay_of(const Application& application, const Query& query, const InitialPlanner& plan);

}  // namespace joinsim::eventlog
