#include "cli/output.h"
#include "cli/requests.h"
#include "core/error.h"

namespace joinsim::cli {
namespace {

std::optional<Seconds> deadline_of(const Arguments& arguments) {
  if (!arguments.has("deadline")) return std::nullopt;
  const auto deadline = parse_duration(arguments.text("deadline"));
  if (!deadline)
    throw InputError("--deadline", "'" + arguments.text("deadline") + "' is not a time", "Write it like 20min.");
  return deadline;
}

ExitStatus answer_tune(const Arguments& arguments, Console& console) {
  const api::Check check = check_of(arguments);
  const api::Goal goal{
      .cost = arguments.text("goal") == "cost", .resize = arguments.has("resize"), .deadline = deadline_of(arguments)};
  const auto answers = open_session(console).tune(
      {first_source(arguments, console), overrides_of(arguments), simulation_of(arguments), check, goal});
  print_report(report_of(answers), arguments, console);
  return status_after(answers.check, answers.check_failed, console);
}

}  // namespace

Command tune_command() {
  return {"tune",
          {"INPUT"},
          "What should I set?",
          "Searches settings, hints and rewrites for the fewest changes that get nearly all of the gain and still "
          "succeed with every table 25% larger. Prints them as lines to paste, each with its own gain.",
          Options{{"goal", "NAME", "what to make least", {"time", "cost"}},
                  {"resize", "", "also choose the hosts, their type and the executors, and show time against cost"},
                  {"deadline", "TIME", "take only an answer that ends within this time, such as 20min"}} +
              input_options() + simulation_options() + format_option() + check_options(),
          {"joinsim tune job.json", "joinsim tune job.json --resize --goal cost --deadline 20min"},
          answer_tune};
}

}  // namespace joinsim::cli
