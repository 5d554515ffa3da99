#include <fmt/format.h>

#include "cli/files.h"
#include "cli/logs.h"
#include "cli/output.h"
#include "report/logs.h"

namespace joinsim::cli {
namespace {

/// Every query of the log that ran tasks. One that cannot be rebuilt is skipped, with the reason.
void add_replays(const std::string& path, const Arguments& arguments, Console& console,
                 std::vector<eventlog::Replay>& replays, std::vector<std::string>& skipped) {
  const eventlog::Application application = open_log(path, console);
  const std::string log = (std::filesystem::path(path) / "").parent_path().stem().string();
  const std::vector<advise::Edit> edits = edits_of(arguments, console);
  for (const auto& [id, query] : application.queries) {
    if (query.stages.empty()) continue;
    try {
      replays.push_back(rebuilt(application, query));
    } catch (const InputError& error) {
      skipped.push_back(fmt::format("{}, {}", log, error.what()));
      continue;
    }
    replays.back().name = fmt::format("{}, {}", log, replays.back().name);
    for (const auto& [key, value] : edits) replays.back().scenario = replays.back().scenario.with(key, value);
  }
}

ExitStatus answer_calibrate(const Arguments& arguments, Console& console) {
  if (!arguments.has("output")) throw InputError("calibrate", "the model has nowhere to go", "Add -o FILE.");
  advise::Context context = context_of(arguments);
  context.timeline = false;
  const std::string output = arguments.text("output");
  std::vector<eventlog::Replay> replays;
  std::vector<std::string> skipped;
  for (const auto& path : arguments.operands()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(path, output, ignored))
      throw InputError(output, "it is one of the logs", "Give -o another file.");
    within(place_of(path), [&] { add_replays(path, arguments, console, replays, skipped); });
  }
  context.progress = console.progress("Fitting");
  calibrate::Calibration calibration = calibrate::calibrate(replays, context);
  calibration.skipped.insert(calibration.skipped.end(), skipped.begin(), skipped.end());
  write_file(output, calibration.model.to_json());
  print_report(report::calibrate_report(calibration, output), arguments, console);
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
