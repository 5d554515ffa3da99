#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_run(const Arguments& arguments, Console& console) {
  const api::Check check = check_of(arguments);
  const auto answers = open_session(console).run({first_source(arguments, console), overrides_of(arguments),
                                                  simulation_of(arguments), check, path_of(arguments, "trace")});
  print_report(report_of(answers), arguments, console);
  return status_after(check, answers.check_failed, console);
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
