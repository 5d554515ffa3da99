#include "cli/output.h"
#include "report/answers.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_tune(const Arguments& arguments, Console& console) {
  advise::Context context = context_of(arguments);
  const advise::Goal goal{.cost = arguments.text("goal") == "cost", .resize = arguments.has("resize")};
  Check check(arguments);
  answer_each(arguments, console, [&](const scenario::Document& document) {
    context.progress = console.progress("Tuning");
    const advise::Tuning tuning = advise::tune(document, goal, context);
    console.warn(tuning.before.warnings);
    check.see(tuning.after.prediction);
    return report::tune_report(tuning);
  });
  return check.conclude(console);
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
