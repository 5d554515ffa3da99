#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_tune(const Arguments& arguments, Console& console) {
  const api::Check check = check_of(arguments);
  const api::Goal goal{.cost = arguments.text("goal") == "cost", .resize = arguments.has("resize")};
  const auto answers = open_session(console).tune(
      {first_source(arguments, console), overrides_of(arguments), simulation_of(arguments), check, goal});
  print_report(report_of(answers), arguments, console);
  return status_after(check, answers.check_failed, console);
}

}  // namespace

Command tune_command() {
  return {"tune",
          {"INPUT"},
          "What should I set?",
          "Searches settings, hints and rewrites for the fewest changes that get nearly all of the gain and still "
          "succeed with every table 25% larger. Prints them as lines to paste, each with its own gain.",
          Options{{"goal", "NAME", "what to make least", {"time", "cost"}},
                  {"resize", "", "also change the executors' number, cores and memory"}} +
              input_options() + simulation_options() + format_option() + check_options(),
          {"joinsim tune job.json", "joinsim tune job.json --goal cost --resize"},
          answer_tune};
}

}  // namespace joinsim::cli
