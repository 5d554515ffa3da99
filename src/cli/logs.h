#pragma once

#include <string>

#include "cli/console.h"
#include "eventlog/application.h"
#include "eventlog/replay.h"

// Errors do not name the log, which the caller adds.
namespace joinsim::cli {

/// The log at `path`, or on standard input for "-". Shows its progress and its warnings.
eventlog::Application open_log(const std::string& path, Console& console);

eventlog::Replay rebuilt(const eventlog::Application& application, const eventlog::Query& query);

}  // namespace joinsim::cli
