#pragma once

#include <map>
#include <vector>

#include "advise/evaluator.h"
#include "eventlog/replay.h"
#include "model/fit.h"

namespace joinsim::calibrate {

enum class Purpose {
  Calibrate,  // for other runs: the driver's pauses are measured too
  Anchor,     // for what-ifs on this run
};

/// The logged stage for each simulated one, by its id. One that ran no task is left out.
std::map<int, const eventlog::MeasuredStage*> paired_stages(const eventlog::Replay& replay,
                                                            const sim::Prediction& prediction);

/// What is left of the time that the stage's tasks took, if its cold and wild ones run at the usual pace. Where all are
/// cold, only the model can say what that is.
Seconds usual_time(const eventlog::MeasuredStage& stage, Seconds took, Seconds modelled);

/// Pairs the work that the simulation counted in each stage with the time that Spark logged for it.
std::vector<model::Measurement> measurements_of(const eventlog::Replay& replay, const advise::Trial& trial,
                                                const model::CostModel& start, Purpose purpose);

}  // namespace joinsim::calibrate
