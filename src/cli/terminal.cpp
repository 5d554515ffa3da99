#include "cli/terminal.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/program.h"
#include "cli/signals.h"

namespace joinsim::cli {

int run_in_terminal(const std::vector<std::string>& words) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  const bool is_capable = variable("TERM") != "dumb";
  remove_draft_on_signals();
  std::ios::sync_with_stdio(false);
  Console console(std::cin, std::cout, std::cerr,
                                {.colour = is_capable && isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty(),
                                 .progress = is_capable && isatty(STDERR_FILENO) != 0,
                                 .terminal = isatty(STDOUT_FILENO) != 0});
  return run_program(words, console);
}

}  // namespace joinsim::cli
