#pragma once

#include <string>
#include <vector>

#include "advise/commands.h"
#include "eventlog/replay.h"

namespace joinsim::calibrate {

struct Anchored {
  scenario::Document scenario;
  std::vector<std::string> notes;  // on what it took to make the replay agree
};

/// The replays as one scenario, which is an application if there are several. It has what a what-if is reckoned
/// against: the driver's pauses, the unit costs that fit the tasks, and what the model makes of each logged stage. No
/// elapsed time of a stage or of a query is used. `beside` are other queries of the log, which help to fit the costs.
Anchored anchored(const std::vector<eventlog::Replay>& replays, const std::vector<eventlog::Replay>& beside,
                  const advise::Context& context);

/// The replay's scenario with the logged plan and sizes but none of the times, so that the model alone prices it.
scenario::Document unanchored(const eventlog::Replay& replay, const advise::Context& context);

}  // namespace joinsim::calibrate
