#include "cli/terminal.h"

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/program.h"
#include "cli/signals.h"
#include "core/platform.h"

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
                  {.colour = is_capable && is_terminal(platform::Stream::Output) && variable("NO_COLOR").empty(),
                   .progress = is_capable && is_terminal(platform::Stream::Errors),
                   .terminal = is_terminal(platform::Stream::Output)});
  return run_program(words, console);
}

}  // namespace joinsim::cli
