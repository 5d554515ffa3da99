#pragma once

#include "advise/commands.h"
#include "eventlog/replay.h"

namespace joinsim::calibrate {

/// The replay's scenario, with `observed.costs` and the times of what is not modelled fitted so that each stage's tasks
/// take as long in all as they did in the log. No elapsed time of a stage or of the query is used.
scenario::Document anchored(const eventlog::Replay& replay, const advise::Context& context);

}  // namespace joinsim::calibrate
