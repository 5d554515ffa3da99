#include "api/inputs.h"

#include <fmt/format.h>

#include <sstream>

#include "api/edits.h"
#include "api/logs.h"
#include "calibrate/anchor.h"
#include "core/parallel.h"
#include "eventlog/read_log.h"

namespace joinsim::api {
namespace {

/// The cluster's keys describe the hardware that wrote the log, so they come before its costs are fitted.
Input logged_input(const eventlog::Application& application, std::optional<std::int64_t> query,
                   std::vector<advise::Edit> edits, advise::Context context) {
  const eventlog::Query& logged = eventlog::chosen_query(application, query);
  eventlog::Replay replay = replay_of_query(application, logged);
  std::erase_if(edits, [](const advise::Edit& edit) { return !edit.first.starts_with("cluster."); });
  replay.scenario = with_edits(replay.scenario, edits);
  context.timeline = false;
  scenario::Document anchored = calibrate::anchored(replay, context);
  const advise::ReplayCheck check =
      advise::check_replay(advise::predict(anchored, context).prediction, eventlog::outcome_of(logged), replay.elapsed);
  return {"", replay.name, std::move(anchored),
          report::LogOrigin{replay.name, replay.elapsed, replay.failed, replay.notes, check}};
}

Input base_input(const Source& source, std::optional<std::int64_t> query, const std::vector<advise::Edit>& edits,
                 const advise::Context& context, Workspace& workspace) {
  const bool is_stream = source.stream != nullptr;
  if (!is_stream && eventlog::is_event_log(workspace.input(source.path))) {
    return logged_input(open_log(source, workspace), query, edits, context);
  }
  workspace.protect(source.path);
  const std::string text = is_stream ? read_text(*source.stream) : workspace.read(source.path);
  if (eventlog::starts_like_log(text)) {
    std::istringstream piped(text);
    return logged_input(open_log({.stream = &piped}, workspace), query, edits, context);
  }
  if (query) throw InputError("", "--query picks a query of an event log, and this is a scenario");
  const Location folder = workspace.input(is_stream ? Path() : source.path.parent_path());
  return {"", Path(source.name()).stem().string(), scenario::Document::parse(text, folder)};
}

std::vector<Input> variants_of(const Input& base, const Overrides& overrides) {
  const std::vector<std::string> names = overrides.all_variants ? base.document.variant_names() : overrides.variants;
  if (names.empty()) return {base};
  std::vector<Input> inputs;
  inputs.reserve(names.size());
  for (const auto& name : names) {
    inputs.push_back({fmt::format("{}, variant '{}'", base.place, name), name, base.document.variant(name)});
  }
  return inputs;
}

void protect_files_of(const scenario::Document& document, const Workspace& workspace) {
  for (const Location& file : document.named_files()) workspace.protect(file.path);
}

}  // namespace

std::vector<Input> read_inputs(const Source& source, const Overrides& overrides, const advise::Context& context,
                               Workspace& workspace) {
  if (overrides.join != 0 && !overrides.strategy) {
    throw InputError("--join", "it only says where --strategy applies", "Add --strategy NAME.");
  }
  const std::vector<advise::Edit> edits = edits_of(overrides, workspace);
  Input base = within(source.name(), [&] { return base_input(source, overrides.query, edits, context, workspace); });
  base.place = source.name();
  if (overrides.sql) {
    if (base.origin) throw InputError("--sql", "an event log has its own queries", "Pick one with --query ID.");
    base.place += " with " + overrides.sql->string();
    base.name = overrides.sql->stem().string();
  }
  protect_files_of(base.document, workspace);
  std::vector<Input> inputs = within(base.place, [&] { return variants_of(base, overrides); });
  for (Input& input : inputs) {
    input.document = within(input.place, [&] { return without_secrets(with_edits(input.document, edits)); });
    protect_files_of(input.document, workspace);
  }
  return inputs;
}

Input read_input(const Source& source, const Overrides& overrides, const advise::Context& context,
                 Workspace& workspace) {
  std::vector<Input> inputs = read_inputs(source, overrides, context, workspace);
  if (inputs.size() > 1) throw InputError("--variant", "this takes one variant at a time", "Name one.");
  return std::move(inputs.front());
}

void load_tables(const scenario::Document& document, Workspace& workspace) {
  const ProgressWatch watch(workspace.begin(Step::LoadingTables));
  scenario::Scenario scenario = document.load();
  workspace.tables().open(scenario);
}

}  // namespace joinsim::api
