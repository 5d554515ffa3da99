#include "cli/output.h"
#include "cli/requests.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_sweep(const Arguments& arguments, Console& console) {
  const auto answers = open_session(console).sweep(
      {first_source(arguments, console), overrides_of(arguments), simulation_of(arguments), arguments.all("vary")});
  print_report(report_of(answers), arguments, console);
  return kAnswered;
}

}  // namespace

Command sweep_command() {
  return {
      "sweep",
      {"INPUT"},
      "How does it move?",
      "Predicts each value of a Spark setting or scenario key, or a grid of several, and finds the points where the "
      "plan or the outcome flips.",
      Options{{"vary", "KEY=VALUES", "a list a,b,c or a geometric range lo..hi[:points]; repeat it for a grid"}} +
          input_options() + simulation_options() + format_option(),
      {"joinsim sweep job.json --vary spark.sql.shuffle.partitions=50..5000",
       "joinsim sweep job.json --vary tables.products.size=10MB..10GB --vary strategy=broadcast,merge"},
      answer_sweep};
}

}  // namespace joinsim::cli
