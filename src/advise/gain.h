#pragma once

#include "model/cost_model.h"
#include "sim/prediction.h"

// How much of a predicted gain is left if the model errs against it.
namespace joinsim::advise {

/// A run's elapsed time, shared out among the activities that hold it up.
struct Elapsed {
  sim::TimeByActivity by_activity;
  Seconds in_cold_code;  // the part of scheduling in which generated code runs before the JVM has compiled it
};
Elapsed elapsed_of(const sim::Prediction& prediction, const model::CostModel& model);

/// The time after a change, if each activity that it spares is cheaper than the model says and each that it adds to is
/// dearer. What both runs do alike cancels. `error` is the model's mean relative error.
Seconds doubted_time(const Elapsed& before, const Elapsed& after, double error);
Seconds doubted_time(const sim::Prediction& before, const sim::Prediction& after, const model::CostModel& model);

}  // namespace joinsim::advise
