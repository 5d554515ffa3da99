#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

#include "eventlog/application.h"

// Errors are InputErrors that do not name the log, which the caller adds.
namespace joinsim::eventlog {

inline constexpr Bytes kLongestLine = 128 * MiB;

bool starts_like_log(std::string_view text);

/// Whether the path is a directory, or a file that starts like an event log. It takes nothing from a pipe.
bool is_event_log(const std::filesystem::path& path);

/// Streams one file, or the parts in a rolling directory. `progress` takes the share done, and may be empty.
Application read_log(const std::filesystem::path& path, const std::function<void(double)>& progress = {});
Application read_log(std::istream& stream);

}  // namespace joinsim::eventlog
