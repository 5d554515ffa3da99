#pragma once

#include <string>
#include <string_view>

// Reports about a log get passed around, so its free text loses whatever may be secret or personal.
namespace joinsim::eventlog {

/// The start of a name or a description, on one short line. It stops before anything that may be a secret. Quoted
/// values and addresses become "...", and a path keeps only its last part.
std::string redacted(std::string_view text);

/// The start of an error, which can hold any row's values and any machine's name in any form. So it keeps only the
/// words of Spark's own messages, with their figures, settings and exception classes, and the rest becomes "...".
std::string redacted_error(std::string_view text);

}  // namespace joinsim::eventlog
