#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/console.h"

namespace joinsim::cli {

/// The whole program. `words` is its command line without its own name. Every error becomes a message and a status.
ExitStatus run_program(const std::vector<std::string>& words, Console& console);

}  // namespace joinsim::cli
