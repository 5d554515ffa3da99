#include "cli/files.h"
#include "cli/output.h"
#include "report/answers.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_run(const Arguments& arguments, Console& console) {
  if (arguments.has("trace") && (arguments.text("variant") == "all" || arguments.all("variant").size() > 1)) {
    throw InputError("--trace", "a trace holds one run", "Name one variant.");
  }
  advise::Context context = context_of(arguments);
  Check check(arguments);
  answer_each(arguments, console, [&](const scenario::Document& document) {
    context.progress = console.progress("Simulating");
    const advise::Answer answer = advise::run(document, context);
    console.warn(answer.warnings);
    check.see(answer.prediction);
    if (arguments.has("trace")) write_file(arguments.text("trace"), report::trace_json(answer.prediction));
    return report::run_report(answer);
  });
  return check.conclude(console);
}

}  // namespace

Command run_command() {
  return {"run",
          {"INPUT"},
          "What will happen?",
          "Predicts the outcome and the time, then shows the stages, where the time goes, each peak against its limit "
          "and what to change.",
          input_options() + simulation_options() + format_option() + check_options() +
              Options{{"trace", "FILE", "also write the tasks' timeline as a trace that Perfetto opens"}},
          {"joinsim run job.json", "joinsim run job.json --set tables.orders.size=2TB --conf spark.executor.memory=16g",
           "joinsim run job.json --strategy broadcast --check", "joinsim run job.json --format html > job.html"},
          answer_run};
}

}  // namespace joinsim::cli
