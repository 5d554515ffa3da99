#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_run(const Arguments& arguments, Console& console) {
  const std::vector<api::Source> sources = sources_of(arguments, console);
  const auto answers = open_session(console).run({sources.front(),
                                                  overrides_of(arguments),
                                                  simulation_of(arguments),
                                                  check_of(arguments),
                                                  path_of(arguments, "trace"),
                                                  {sources.begin() + 1, sources.end()}});
  print_report(report_of(answers), arguments, console);
  return status_after(answers.check, answers.check_failed, console);
}

}  // namespace

Command run_command() {
  return {"run",
          {"INPUT...", 1, Operands::kMany},
          "What will happen?",
          "Predicts the outcome and the time, then shows the stages, where the time goes, each peak against its limit "
          "and what to change.",
          input_options() + simulation_options() + format_option() + check_options() +
              Options{{"trace", "FILE", "also write the tasks' timeline as a trace that Perfetto opens"}},
          {"joinsim run job.json", "joinsim run job.json --set tables.orders.size=2TB --conf spark.executor.memory=16g",
           "joinsim run job.json --strategy broadcast --check",
           "joinsim run jobs/*.json --check --baseline main.json --format markdown",
           "joinsim run job.json --format html > job.html"},
          answer_run};
}

}  // namespace joinsim::cli
