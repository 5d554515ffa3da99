#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "eventlog/read_log.h"

namespace joinsim::eventlog {

/// Logs that real Spark wrote; logs/README.md says what each holds.
inline std::filesystem::path recorded(const std::string& name) { return JOINSIM_ROOT "/tests/eventlog/logs/" + name; }

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline Application log_of(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_log(stream);
}

}  // namespace joinsim::eventlog
