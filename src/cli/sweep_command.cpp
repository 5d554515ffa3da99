#include "cli/output.h"
#include "core/error.h"
#include "report/answers.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_sweep(const Arguments& arguments, Console& console) {
  if (!arguments.has("vary")) {
    throw InputError("sweep", "there is nothing to vary",
                     "Add one such as --vary spark.sql.shuffle.partitions=50..5000.");
  }
  advise::Context context = context_of(arguments);
  context.timeline = false;
  answer_each(arguments, console, [&](const scenario::Document& document) {
    context.progress = console.progress("Sweeping");
    const advise::Sweep sweep = advise::sweep(document, arguments.all("vary"), context);
    console.warn(sweep.warnings);
    return report::sweep_report(sweep);
  });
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
