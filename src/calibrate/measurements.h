#pragma once

#include <map>
#include <vector>

#include "advise/evaluator.h"
#include "eventlog/replay.h"
#include "model/fit.h"

namespace joinsim::calibrate {

enum class Purpose {
  Calibrate,  // what warm executors usually do: cold and wild tasks are discounted, and the driver's pauses are
              // measured too
  Anchor,     // what this run's tasks did. No elapsed time of a stage or of the query is used
};

/// The logged stage for each simulated one, by its id. Stages with the same tables pair up in order.
std::map<int, const eventlog::MeasuredStage*> paired_stages(const eventlog::Replay& replay,
                                                            const sim::Prediction& prediction);

/// A task's slot is free once it has run, even if the driver is still fetching a large result.
double slot_time(const eventlog::MeasuredTask& task);

/// The wait that depends on the network's rate, rather than on its round trips.
double bulk_fetch_wait(const eventlog::MeasuredTask& task);

/// Pairs the work that the simulation counted in each stage with the time that Spark logged for it.
std::vector<model::Measurement> measurements_of(const eventlog::Replay& replay, const advise::Trial& trial,
                                                const model::CostModel& start, Purpose purpose);

}  // namespace joinsim::calibrate
