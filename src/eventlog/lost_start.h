#pragma once

#include "eventlog/application.h"

namespace joinsim::eventlog {

/// A log whose first part is missing never tells of the executors that were up by then. Each is given as many cores as
/// any of them ran tasks at once, and the log a warning.
void infer_lost_executors(Application& application);

}  // namespace joinsim::eventlog
