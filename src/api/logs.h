#pragma once

#include "api/workspace.h"
#include "eventlog/application.h"
#include "eventlog/replay.h"

// Errors do not name the log, which the caller adds.
namespace joinsim::api {

/// Reports its progress and its warnings.
eventlog::Application open_log(const Source& log, Workspace& workspace);

eventlog::Replay replay_of_query(const eventlog::Application& application, const eventlog::Query& query);

}  // namespace joinsim::api
