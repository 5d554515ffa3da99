#pragma once

#include <vector>

#include "advise/evaluator.h"
#include "eventlog/replay.h"
#include "model/fit.h"

namespace joinsim::advise {

enum class Purpose {
  Calibrate,  // what warm executors usually do: cold and wild tasks are discounted, and the driver's pauses are
              // measured too
  Anchor,     // what this run's tasks did. No elapsed time of a stage or of the query is used
};

/// Pairs the work that the simulation counted in each stage with the time that Spark logged for it.
std::vector<model::Measurement> measurements_of(const eventlog::Replay& replay, const Trial& trial,
                                                const model::CostModel& start, Purpose purpose);

}  // namespace joinsim::advise
