#include "cli/input.h"

#include <fmt/format.h>

#include <limits>
#include <sstream>

#include "calibrate/anchor.h"
#include "cli/files.h"
#include "cli/logs.h"
#include "conf/properties.h"
#include "core/disk_files.h"
#include "core/text.h"
#include "eventlog/inspection.h"
#include "eventlog/read_log.h"

namespace joinsim::cli {
namespace {

using scenario::Document;

advise::Edit split_edit(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(
        option + ' ' + text, "it has no KEY=VALUE form",
        option == "--conf" ? "Write it like spark.executor.memory=8g." : "Write it like tables.orders.size=2TB.");
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

/// The cluster's keys describe the hardware that wrote the log, so they come before its costs are fitted.
Input read_logged(const eventlog::Application& application, const Arguments& arguments,
                  const std::vector<advise::Edit>& edits) {
  eventlog::Replay replay = rebuilt(application, eventlog::chosen_query(application, query_id(arguments)));
  for (const auto& [key, value] : edits) {
    if (key.starts_with("cluster.")) replay.scenario = replay.scenario.with(key, value);
  }
  advise::Context context = context_of(arguments);
  context.timeline = false;
  return {"", replay.name, calibrate::anchored(replay, context),
          report::LogOrigin{replay.name, replay.elapsed, replay.failed, replay.notes}};
}

Input read_base(const std::string& path, const Arguments& arguments, const std::vector<advise::Edit>& edits,
                Console& console) {
  if (path != "-" && eventlog::is_event_log(on_disk(path)))
    return read_logged(open_log(path, console), arguments, edits);
  const std::string text = path == "-" ? read_stream(console.in()) : read_file(path);
  if (eventlog::starts_like_log(text)) {
    std::istringstream piped(text);
    return read_logged(eventlog::read_log(piped), arguments, edits);
  }
  if (arguments.has("query")) throw InputError("", "--query picks a query of an event log, and this is a scenario");
  const std::filesystem::path file(place_of(path));
  return {"", file.stem().string(), Document::parse(text, on_disk(file.parent_path()))};
}

std::vector<Input> variants_of(const Input& base, const Arguments& arguments, Variants variants) {
  std::vector<std::string> names = arguments.all("variant");
  const bool asks_all = names == std::vector<std::string>{"all"};
  if (asks_all || (names.empty() && variants == Variants::AllUnlessAsked)) names = base.document.variant_names();
  if (names.empty()) return {base};
  std::vector<Input> inputs;
  inputs.reserve(names.size());
  for (const auto& name : names) {
    inputs.push_back({fmt::format("{}, variant '{}'", base.place, name), name, base.document.variant(name)});
  }
  return inputs;
}

}  // namespace

std::vector<advise::Edit> edits_of(const Arguments& arguments, Console& console) {
  std::vector<advise::Edit> edits;
  for (const auto& path : arguments.all("properties-file")) {
    for (auto& edit : within(path, [&] { return parse_properties(read_file(path)); })) {
      if (edit.first.starts_with("spark.")) {
        edits.push_back(std::move(edit));
      } else {
        console.warn(
            {fmt::format("{}: '{}' is ignored, as in Spark: it does not start with 'spark.'", path, edit.first)});
      }
    }
  }
  for (const auto& text : arguments.all("conf")) {
    edits.push_back(split_edit("--conf", text));
    if (edits.back().first.starts_with("spark.")) continue;
    throw InputError("--conf " + text, "Spark's keys start with 'spark.'",
                     "Use --set for the other keys of a scenario.");
  }
  for (const auto& text : arguments.all("set")) edits.push_back(split_edit("--set", text));
  if (arguments.has("strategy")) {
    edits.emplace_back("strategy", arguments.text("strategy"));
    edits.emplace_back("strategy_join", arguments.has("join") ? std::to_string(join_number(arguments)) : "null");
  }
  return edits;
}

std::string place_of(const std::string& path) { return path == "-" ? "standard input" : path; }

std::optional<std::int64_t> query_id(const Arguments& arguments) {
  return arguments.integer("query", 0, std::numeric_limits<std::int64_t>::max());
}

Options input_options() {
  return {{"conf", "KEY=VALUE", "a Spark setting, as in spark-submit; may be repeated"},
          {"properties-file", "FILE", "Spark settings, as in spark-defaults.conf"},
          {"set", "PATH=VALUE", "any other key of the scenario, such as tables.orders.size=2TB; may be repeated"},
          {"variant", "NAME", "use that variant of the scenario, or all of them in turn with 'all'"},
          {"strategy",
           "NAME",
           "hint every join this way, in place of the query's own hints",
           {"broadcast", "merge", "shuffle_hash", "nested_loop"}},
          {"join", "N", "apply the strategy to this join alone; joins count from 1 in the query's text"},
          {"query", "ID", "the query of an event log; the default is the longest with a join"}};
}

Options simulation_options() {
  return {{"model", "FILE", "a cost model from 'joinsim calibrate', in place of the built-in one"},
          {"seed", "N", "the seed of all that is left to chance (default 0)"}};
}

advise::Context context_of(const Arguments& arguments) {
  advise::Context context;
  if (arguments.has("model")) {
    const std::string path = arguments.text("model");
    context.model = within(path, [&] { return model::CostModel::parse(read_file(path)); });
  }
  context.seed = arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max()).value_or(0);
  context.timeline = arguments.has("trace") || arguments.text("format") == "html";
  return context;
}

int join_number(const Arguments& arguments) {
  return static_cast<int>(arguments.integer("join", 1, std::numeric_limits<int>::max()).value_or(0));
}

std::vector<Input> read_inputs(const std::string& path, const Arguments& arguments, Console& console,
                               Variants variants) {
  if (arguments.has("join") && !arguments.has("strategy") && variants == Variants::AsAsked) {
    throw InputError("--join", "it only says where --strategy applies", "Add --strategy NAME.");
  }
  const std::vector<advise::Edit> edits = edits_of(arguments, console);
  Input base = within(place_of(path), [&] { return read_base(path, arguments, edits, console); });
  base.place = place_of(path);
  std::vector<Input> inputs = within(base.place, [&] { return variants_of(base, arguments, variants); });
  for (auto& input : inputs) {
    for (const auto& edit : edits) {
      input.document = within(input.place, [&] { return input.document.with(edit.first, edit.second); });
    }
  }
  return inputs;
}

Input read_input(const Arguments& arguments, Console& console) {
  std::vector<Input> inputs = read_inputs(arguments.operands().front(), arguments, console);
  if (inputs.size() > 1) throw InputError("--variant", "this takes one variant at a time", "Name one.");
  return std::move(inputs.front());
}

}  // namespace joinsim::cli
