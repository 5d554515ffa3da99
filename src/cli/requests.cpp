#include "cli/requests.h"

#include <fmt/format.h>

#include <limits>

#include "core/error.h"
#include "core/text.h"
#include "plan/print.h"

namespace joinsim::cli {
namespace {

constexpr std::int64_t kLargestLong = std::numeric_limits<std::int64_t>::max();

std::vector<api::Edit> edits_in(const Arguments& arguments, const std::string& option, const std::string& example) {
  std::vector<api::Edit> edits;
  for (const std::string& text : arguments.all(option)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError(fmt::format("--{} {}", option, text), "it has no KEY=VALUE form",
                       fmt::format("Write it like {}.", example));
    }
    edits.emplace_back(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
  }
  return edits;
}

}  // namespace

std::vector<api::Source> sources_of(const Arguments& arguments, const Console& console) {
  std::vector<api::Source> sources;
  for (const std::string& operand : arguments.operands()) {
    sources.push_back(operand == "-" ? api::Source{"/dev/stdin", &console.in(), "standard input"}
                                     : api::Source{operand});
  }
  return sources;
}

api::Source first_source(const Arguments& arguments, const Console& console) {
  return sources_of(arguments, console).front();
}

Options input_options() {
  return {{"sql", "FILE", "the query, in place of any that the scenario has"},
          {"conf", "KEY=VALUE", "a Spark setting, as in spark-submit; may be repeated"},
          {"properties-file", "FILE", "Spark settings, as in spark-defaults.conf"},
          {"set", "PATH=VALUE", "any other key of the scenario, such as tables.orders.size=2TB; may be repeated"},
          {"variant", "NAME", "use that variant of the scenario, or all of them in turn with 'all'"},
          {"strategy",
           "NAME",
           "hint every join this way, in place of the query's own hints",
           {"broadcast", "merge", "shuffle_hash", "nested_loop"}},
          {"join", "N", "apply the strategy to this join alone; joins count from 1 in the query's text"},
          {"query", "ID", "the query of an event log, or all; the default is the longest with a join"}};
}

api::Overrides overrides_of(const Arguments& arguments) {
  const std::vector<std::string> variants = arguments.all("variant"), files = arguments.all("properties-file");
  if (arguments.text("query").ends_with(".sql"))
    throw InputError("--query", "it picks a query of an event log by its number", "For a file of SQL, use --sql.");
  const bool asks_for_all = variants == std::vector<std::string>{"all"};
  const bool all_queries = lower(arguments.text("query")) == "all";
  return {.query = all_queries ? std::nullopt : arguments.integer("query", 0, kLargestLong),
          .all_queries = all_queries,
          .variants = asks_for_all ? std::vector<std::string>() : variants,
          .all_variants = asks_for_all,
          .sql = path_of(arguments, "sql"),
          .properties_files = {files.begin(), files.end()},
          .conf = edits_in(arguments, "conf", "spark.executor.memory=8g"),
          .set = edits_in(arguments, "set", "tables.orders.size=2TB"),
          .strategy = arguments.has("strategy") ? parse_strategy(arguments.text("strategy")) : std::nullopt,
          .join = static_cast<int>(arguments.integer("join", 1, std::numeric_limits<int>::max()).value_or(0))};
}

Options simulation_options() {
  return {{"model", "FILE", "a cost model from 'joinsim calibrate', in place of the built-in one"},
          {"seed", "N", "the seed of all that is left to chance (default 0)"}};
}

api::Simulation simulation_of(const Arguments& arguments) {
  return {path_of(arguments, "model"), seed_of(arguments), arguments.text("format") == "html"};
}

std::uint64_t seed_of(const Arguments& arguments) { return arguments.integer("seed", 0, kLargestLong).value_or(0); }

Options check_options() {
  return {{"check", "", "exit with status 1 if a prediction is a failure, or within the headroom of one"},
          {"headroom", "SHARE", "the distance to keep from fatal limits, and the slowdown to allow (default 10%)"},
          {"baseline", "FILE",
           "an earlier answer as JSON; --check then also fails on a changed join strategy or a slowdown"}};
}

api::Check check_of(const Arguments& arguments) {
  return {arguments.has("check"), arguments.number("headroom").value_or(api::Check().headroom),
          path_of(arguments, "baseline")};
}

std::optional<Path> path_of(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return std::nullopt;
  if (arguments.text(option).empty()) throw InputError("--" + option, "the file's name is empty");
  return arguments.text(option);
}

}  // namespace joinsim::cli
