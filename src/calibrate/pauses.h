#pragma once

#include <map>

#include "eventlog/replay.h"
#include "sim/prediction.h"

// The times in a log when a stage could have run and the driver had not yet made it ready.
namespace joinsim::calibrate {

struct Pauses {
  std::map<std::size_t, Seconds> before;  // by logged stage
  Seconds end;                            // after the last
};

/// From the query's start to its first stage.
Seconds first_pause(const eventlog::Replay& replay);

/// The prediction says which stages each one waits for.
Pauses pauses_of(const eventlog::Replay& replay, const sim::Prediction& prediction);

}  // namespace joinsim::calibrate
