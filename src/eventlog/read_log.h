#pragma once

#include <functional>
#include <iosfwd>
#include <string_view>

#include "core/files.h"
#include "eventlog/application.h"

// Errors are InputErrors that do not name the log, which the caller adds.
namespace joinsim::eventlog {

inline constexpr Bytes kLongestLine = 128 * MiB;

bool starts_like_log(std::string_view text);

/// Whether it is a directory, or a file that starts like an event log. It takes nothing from a pipe.
bool is_event_log(const Location& log);

/// Streams one file, or the parts in a rolling directory. `progress` takes the share done, and may be empty.
Application read_log(const Location& log, const std::function<void(double)>& progress = {});
Application read_log(std::istream& stream);

}  // namespace joinsim::eventlog
