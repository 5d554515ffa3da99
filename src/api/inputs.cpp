#include "api/inputs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "api/edits.h"
#include "api/logs.h"
#include "calibrate/anchor.h"
#include "core/parallel.h"
#include "eventlog/read_log.h"
#include "plan_text/explain_text.h"
#include "plan_text/syntax.h"
#include "prepare/printed_plan.h"
#include "scenario/application.h"

namespace joinsim::api {
namespace {

/// What the log says of all the replays together.
report::LogOrigin origin_of(const std::vector<eventlog::Replay>& replays, const calibrate::Anchored& anchored,
                            const advise::Context& context) {
  report::LogOrigin origin{.name = replays.size() == 1 ? replays[0].name : "the application"};
  std::string outcome = "ok";
  for (const eventlog::Replay& replay : replays) {
    origin.elapsed = std::max(origin.elapsed, replay.start + replay.elapsed);
    origin.failed |= replay.failed;
    if (outcome == "ok") outcome = replay.outcome;
    for (const std::string& note : replay.notes) {
      if (replays.size() == 1 || replay.failed)
        origin.notes.push_back(replays.size() == 1 ? note : replay.name + ": " + note);
    }
  }
  origin.notes.insert(origin.notes.end(), anchored.notes.begin(), anchored.notes.end());
  origin.check = advise::check_replay(advise::predict(anchored.scenario, context).prediction, outcome, origin.elapsed);
  return origin;
}

/// The cluster's keys describe the hardware that wrote the log, so they come before its costs are fitted.
Input logged_input(const eventlog::Application& application, const Overrides& overrides, advise::Context context) {
  std::vector<eventlog::Replay> replays, beside;
  if (overrides.all_queries) {
    replays = eventlog::replays_of(application);
  } else {
    const eventlog::Query& query = eventlog::chosen_query(application, overrides.query);
    replays = {replay_of_query(application, query)};
    beside = eventlog::replays_beside(application, query);
  }
  std::vector<advise::Edit> hardware = overrides.set;
  std::erase_if(hardware, [](const advise::Edit& edit) { return !edit.first.starts_with("cluster."); });
  for (eventlog::Replay& replay : replays) replay.scenario = with_edits(replay.scenario, hardware);
  context.timeline = false;
  const calibrate::Anchored anchored = calibrate::anchored(replays, beside, context);
  report::LogOrigin origin = origin_of(replays, anchored, context);
  return {"", origin.name, anchored.scenario, origin};
}

Input base_input(const Source& source, const Overrides& overrides, const advise::Context& context,
                 Workspace& workspace) {
  const bool is_stream = source.stream != nullptr;
  if (!is_stream && eventlog::is_event_log(workspace.input(source.path))) {
    return logged_input(open_log(source, workspace), overrides, context);
  }
  workspace.protect(source.path);
  const std::string text = is_stream ? read_text(*source.stream) : workspace.read(source.path);
  if (eventlog::starts_like_log(text)) {
    std::istringstream piped(text);
    return logged_input(open_log({.stream = &piped}, workspace), overrides, context);
  }
  if (overrides.query || overrides.all_queries)
    throw InputError("", "--query picks a query of an event log, and this is a scenario");
  const Location folder = workspace.input(is_stream ? Path() : source.path.parent_path());
  const std::string name = Path(source.name()).stem().string();
  if (!plan_text::looks_like_plan(text)) return {"", name, scenario::Document::parse(text, folder)};
  return {"", name, scenario::Document({{"name", name}, {"plan", plan_text::lines_in(text)}}, folder)};
}

/// A printed plan was chosen under the scenario's own settings and sizes, so it is matched to those before any edit.
scenario::Document with_printed_joins(const scenario::Document& document, Workspace& workspace) {
  const auto& json = document.json();
  const bool is_printed = (json.contains("plan") || json.contains("plan_file")) && !json.contains("observed");
  return is_printed ? prepare::reconciled(document, workspace.tables()) : document;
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
  Input base = within(source.name(), [&] { return base_input(source, overrides, context, workspace); });
  if (!overrides.sql)
    base.document = within(source.name(), [&] { return with_printed_joins(base.document, workspace); });
  base.place = source.name();
  if (overrides.sql) {
    if (base.origin) throw InputError("--sql", "an event log has its own queries", "Pick one with --query ID.");
    base.place += " with " + overrides.sql->string();
    base.name = overrides.sql->stem().string();
  }
  protect_files_of(base.document, workspace);
  std::vector<Input> inputs = within(base.place, [&] { return variants_of(base, overrides); });
  for (Input& input : inputs) {
    input.document =
        within(input.place, [&] { return without_secrets(resized(with_edits(input.document, edits), overrides)); });
    protect_files_of(input.document, workspace);
    input.overrides = edits_between(without_secrets(base.document), input.document);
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
  if (scenario::is_application(document)) return;
  scenario::Scenario scenario = document.load();
  workspace.tables().open(scenario);
}

void refuse_plan(const Input& input, std::string_view command) {
  const auto& json = input.document.json();
  if (!json.contains("plan") && !json.contains("plan_file") && !scenario::is_application(input.document)) return;
  throw InputError(input.place,
                   fmt::format("{} needs one query as SQL, and a log or a printed plan holds none", command),
                   "Write a scenario with `query`. 'joinsim inspect LOG --scenario' shows the tables to start from.");
}

}  // namespace joinsim::api
