#include "cli/output.h"
#include "cli/requests.h"
#include "core/error.h"

namespace joinsim::cli {
namespace {

ExitStatus answer_calibrate(const Arguments& arguments, Console& console) {
  if (!arguments.has("output")) throw InputError("calibrate", "the model has nowhere to go", "Add -o FILE.");
  const auto calibration = open_session(console).calibrate({sources_of(arguments, console), overrides_of(arguments).set,
                                                            simulation_of(arguments), path_of(arguments, "output")});
  print_report(report::calibrate_report(calibration, arguments.text("output")), arguments, console);
  return kAnswered;
}

}  // namespace

Command calibrate_command() {
  return {"calibrate",
          {"LOG...", 1, Operands::kMany},
          "What do things cost on my cluster?",
          "Fits the cost model to the tasks in these event logs, and reports the error before and after on queries "
          "left out of the fit, and the costs that the logs could not determine.",
          Options{{"output", "FILE", "where to write the model", {}, 'o'},
                  {"set", "PATH=VALUE", "what the logs do not show of their cluster, such as cluster.network=10Gbit"}} +
              simulation_options() + format_option(),
          {"joinsim calibrate logs/* -o cluster-model.json"},
          answer_calibrate};
}

}  // namespace joinsim::cli
