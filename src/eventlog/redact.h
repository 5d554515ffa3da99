#pragma once

#include <string>
#include <string_view>

namespace joinsim::eventlog {

/// The start of a name, description or error from a log: one short line, which stops before anything that may be a
/// secret.
std::string redacted(std::string_view text);

}  // namespace joinsim::eventlog
