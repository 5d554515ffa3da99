#pragma once

#include "sim/prediction.h"

// How much of a predicted gain is left if the model errs against it.
namespace joinsim::advise {

/// A run's elapsed time, shared out among the activities that hold it up.
sim::TimeByActivity elapsed_by_activity(const sim::Prediction& prediction);

/// The time after a change, if each activity that it spares is cheaper than the model says and each that it adds to is
/// dearer. What both runs do alike cancels. `error` is the model's mean relative error.
Seconds doubted_time(const sim::TimeByActivity& before, const sim::TimeByActivity& after, double error);

}  // namespace joinsim::advise
