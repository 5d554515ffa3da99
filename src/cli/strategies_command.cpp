#include <algorithm>

#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_strategies(const Arguments& arguments, Console& console) {
  const api::Compared compared = open_session(console).strategies(
      {first_source(arguments, console), overrides_of(arguments), simulation_of(arguments)});
  print_report(strategies_report_of(compared), arguments, console);
  return kAnswered;
}

}  // namespace

Command strategies_command() {
  Options scenario_options = input_options();
  std::erase_if(scenario_options, [](const Option& option) { return option.name == "strategy"; });
  return {
      "strategies",
      {"INPUT"},
      "How do the four strategies differ?",
      "Prints the classic table of join strategies: each one's complexity, hint and best use, beside what it would do "
      "on this input, on all joins or on --join N.",
      scenario_options + simulation_options() + format_option(),
      {"joinsim strategies job.json", "joinsim strategies job.json --join 2 --format markdown"},
      answer_strategies};
}

}  // namespace joinsim::cli
