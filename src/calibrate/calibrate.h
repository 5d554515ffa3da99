#pragma once

#include <string>
#include <vector>

#include "advise/commands.h"
#include "eventlog/replay.h"

namespace joinsim::calibrate {

/// One logged query's elapsed time, against what the starting model and a fit that never saw it predict.
struct QueryError {
  std::string name;
  Seconds measured, before, after;
};

struct Calibration {
  model::CostModel model;  // fitted on every query
  std::vector<QueryError> queries;
  double error_before = 0, error_after = 0;  // mean relative error over `queries`
  std::vector<std::string> undetermined;     // costs that the logs say little about, which follow the starting model
  std::vector<std::string> skipped;          // queries that were not used, each with the reason

  /// If not, `model` is the starting one.
  [[nodiscard]] bool is_better() const { return error_after < error_before; }
};

/// Fits unit costs to the logs' tasks, starting from context.model. Throws an InputError if no query can be used.
Calibration calibrate(const std::vector<eventlog::Replay>& replays, const advise::Context& context);

}  // namespace joinsim::calibrate
