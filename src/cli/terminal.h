#pragma once

#include <string>
#include <vector>

namespace joinsim::cli {

/// The whole program, on this process's standard streams and signals. Returns its exit status.
int run_in_terminal(const std::vector<std::string>& words);

}  // namespace joinsim::cli
