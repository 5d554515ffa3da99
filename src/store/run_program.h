#pragma once

#include <optional>
#include <string>
#include <vector>

namespace joinsim::store {

/// Runs a program from the search path, with no shell, and gives its standard output. Nothing if it cannot be started.
std::optional<std::string> run_program(std::vector<std::string> arguments);

}  // namespace joinsim::store
