#include <fmt/format.h>

#include <ostream>

#include "api/edits.h"
#include "api/logs.h"

namespace joinsim::api {
namespace {

struct Replays {
  std::vector<eventlog::Replay> usable;
  std::vector<std::string> skipped;  // each with the reason
};

/// Every query of the log that ran tasks.
void add_replays(const Source& log, const std::vector<advise::Edit>& edits, Workspace& workspace, Replays& replays) {
  const eventlog::Application application = open_log(log, workspace);
  const std::string name = (Path(log.name()) / "").parent_path().stem().string();
  for (const auto& [id, query] : application.queries) {
    if (query.stages.empty()) continue;
    try {
      replays.usable.push_back(replay_of_query(application, query));
    } catch (const InputError& error) {
      replays.skipped.push_back(fmt::format("{}, {}", name, error.what()));
      continue;
    }
    eventlog::Replay& replay = replays.usable.back();
    replay.name = fmt::format("{}, {}", name, replay.name);
    replay.scenario = with_edits(replay.scenario, edits);
  }
}

}  // namespace

calibrate::Calibration Session::calibrate(const CalibrateRequest& request) {
  Workspace workspace(*this);
  advise::Context context = workspace.context_for(request.simulation);
  context.timeline = false;
  const std::vector<advise::Edit> edits = edits_of({.set = request.set}, workspace);
  Replays replays;
  for (const Source& log : request.logs) within(log.name(), [&] { add_replays(log, edits, workspace, replays); });
  if (request.output) workspace.check_output(*request.output);
  context.progress = workspace.begin(Step::Fitting);
  calibrate::Calibration calibration = calibrate::calibrate(replays.usable, context);
  calibration.skipped.insert(calibration.skipped.end(), replays.skipped.begin(), replays.skipped.end());
  if (request.output)
    workspace.write(*request.output, [&](std::ostream& file) { file << calibration.model.to_json(); });
  return calibration;
}

}  // namespace joinsim::api
