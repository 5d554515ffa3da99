#include <algorithm>
#include <utility>

#include "cli/output.h"
#include "cli/requests.h"
#include "core/error.h"

namespace joinsim::cli {
namespace {

constexpr int kMostExecThreads = 1024;
constexpr int kMostExecRepeats = 10'000;

api::Limits limits_of(const Arguments& arguments) {
  api::Limits limits{static_cast<int>(arguments.integer("threads", 1, kMostExecThreads).value_or(0))};
  if (!arguments.has("max-memory")) return limits;
  limits.memory = parse_size(arguments.text("max-memory"));
  if (!limits.memory || limits.memory->value <= 0) {
    throw InputError("--max-memory " + arguments.text("max-memory"), "it is not a size", "Write it like 8GB.");
  }
  return limits;
}

bool has_passed(const report::Execution& execution, Console& console) {
  if (!execution.verification || execution.verification->passed()) return true;
  console.tell("verification failed: the strategies gave different rows, which is a fault in joinsim");
  return false;
}

ExitStatus answer_for_one(api::Session& session, const api::ExecRequest& request, const Arguments& arguments,
                          Console& console) {
  report::Execution execution = session.exec(request);
  if (arguments.text("output") == "none") execution.shows_rows = false;
  const report::Format format = format_of(arguments);
  if (execution.shows_rows &&
      (format == report::Format::Json || format == report::Format::Csv || arguments.text("output") == "-")) {
    const auto csv = console.is_terminal() ? report::RowFormat::TerminalCsv : report::RowFormat::Csv;
    session.write_rows(execution, format == report::Format::Json ? report::RowFormat::Json : csv,
                       [&](std::string_view text) { console.print(text); });
  } else {
    print_report(report::exec_report(execution), arguments, console);
  }
  return has_passed(execution, console) ? kAnswered : kCheckFailed;
}

ExitStatus answer_for_each(api::Session& session, const api::ExecRequest& request, const Arguments& arguments,
                           Console& console) {
  if (format_of(arguments) == report::Format::Csv || arguments.text("output") == "-")
    throw InputError("--variant", "CSV holds the rows of one variant", "Name one, or use --format json.");
  const bool shows_rows = arguments.text("output") != "none";
  const bool writes_rows = shows_rows && format_of(arguments) == report::Format::Json;
  std::vector<std::pair<std::string, report::Report>> reports;
  bool all_passed = true;
  const char* opening = "[";
  for (auto& [name, execution] : session.exec_each(request)) {
    execution.shows_rows = shows_rows;
    execution.variant = name;
    all_passed = has_passed(execution, console) && all_passed;
    reports.emplace_back(name, report::exec_report(execution));
    if (!writes_rows) continue;
    console.print(std::exchange(opening, ","));
    session.write_rows(execution, report::RowFormat::Json, [&](std::string_view text) { console.print(text); });
  }
  writes_rows ? console.print("]\n") : print_report(report::combined(reports), arguments, console);
  return all_passed ? kAnswered : kCheckFailed;
}

ExitStatus answer_exec(const Arguments& arguments, Console& console) {
  const std::string output = arguments.text("output");
  api::Session session = open_session(console, limits_of(arguments));
  const api::ExecRequest request{
      .source = first_source(arguments, console),
      .overrides = overrides_of(arguments),
      .scale = arguments.number("scale").value_or(1),
      .seed = seed_of(arguments),
      .repeat = static_cast<int>(arguments.integer("repeat", 1, kMostExecRepeats).value_or(1)),
      .verify = arguments.has("verify"),
      .whole_joins = arguments.has("whole-joins"),
      .output = output == "-" || output == "none" ? std::nullopt : path_of(arguments, "output")};
  if (!arguments.has("steps")) {
    const bool asks_for_several = request.overrides.all_variants || request.overrides.variants.size() > 1;
    return (asks_for_several ? answer_for_each : answer_for_one)(session, request, arguments, console);
  }
  for (const char* option : {"output", "scale", "verify", "repeat"}) {
    if (arguments.has(option))
      throw InputError(std::string("--") + option, "--steps picks its own dozen rows, and only prints them");
  }
  print_report(walks_report(session.walk(request)), arguments, console);
  return kAnswered;
}

}  // namespace

Command exec_command() {
  Options scenario_options = input_options();
  std::ranges::find(scenario_options, "strategy", &Option::name)->help =
      "run every join that has equality keys this way";
  return {"exec",
          {"SCENARIO"},
          "What rows come out?",
          "Runs the query for real, in memory, with the plan that Spark starts with. Rows come from a table's data or "
          "files, or are generated from its columns. Text shows the first rows; csv and json hold them all.",
          Options{{"scale", "FACTOR", "generate this many times the rows, with the same skew and match rates"},
                  {"output", "FILE", "write every row there: as .parquet, .json or else CSV; or 'none'", {}, 'o'},
                  {"verify", "", "run every strategy, compare their rows, and check the simulator's row counts"},
                  {"steps", "", "follow a dozen rows of the first join, or of --join N, through each strategy"},
                  {"whole-joins", "", "drop no row before a join does, so that each join's counts are Spark's"},
                  {"threads", "N", "how many threads to use (default: one for each core)"},
                  {"max-memory", "SIZE", "refuse work that needs more (default: 80% of what is free)"},
                  {"repeat", "N", "report the fastest of this many runs"},
                  {"seed", "N", "the seed of generated rows and of rand() (default 0)"}} +
              scenario_options + format_option(),
          {"joinsim exec job.json --scale 0.001 --verify", "joinsim exec files.json --output joined.csv",
           "joinsim exec job.json --steps --strategy merge"},
          answer_exec};
}

}  // namespace joinsim::cli
