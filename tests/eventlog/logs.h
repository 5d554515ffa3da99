#pragma once

#include <sstream>
#include <string>

#include "core/disk_files.h"
#include "eventlog/read_log.h"

namespace joinsim::eventlog {

/// Logs that real Spark wrote; logs/README.md says what each holds.
inline Location recorded(const std::string& name) { return on_disk(JOINSIM_ROOT "/tests/eventlog/logs/" + name); }

inline std::string bytes_of(const Location& file) { return read_text(*file.open()); }

inline Application log_of(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_log(stream);
}

}  // namespace joinsim::eventlog
