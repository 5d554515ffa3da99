#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <ostream>

#include "cli/files.h"
#include "cli/output.h"
#include "core/memory_pool.h"
#include "core/resources.h"
#include "core/text.h"
#include "data/parallel.h"
#include "exec/forecast.h"
#include "plan/print.h"
#include "prepare/catalog.h"
#include "prepare/prepare.h"
#include "report/exec_report.h"
#include "report/exec_rows.h"
#include "scenario/complete.h"

namespace joinsim::cli {
namespace {

constexpr int kMostExecThreads = 1024;
constexpr int kMostExecRepeats = 10'000;

struct PlannedScenario {
  scenario::Scenario scenario;
  NodePtr plan;
};

/// The strategy replaces only the algorithm, so the plan is made without its hints.
PlannedScenario plan_at_scale(scenario::Scenario scenario, double scale) {
  scenario.strategy.clear();
  if (scale != 1) scenario::scale_tables(scenario, scale);
  prepare::Prepared prepared = prepare::prepare(std::move(scenario));
  NodePtr plan = prepare::initial_plan(prepared);
  return {std::move(prepared.scenario), std::move(plan)};
}

/// How many times too large the work is predicted to be.
double excess_of(const exec::Forecast& forecast) {
  return std::max(forecast.peak_memory() / data::memory_limit(), forecast.most_rows() / data::kMaxRows);
}

/// The largest of 0.5, 0.2, 0.1, 0.05 and so on that is predicted to fit with some room to spare.
std::optional<double> fitting_scale(const scenario::Scenario& loaded, double scale) {
  for (int exponent = static_cast<int>(std::floor(std::log10(scale))); exponent >= -15; --exponent) {
    for (const double digit : {5, 2, 1}) {
      const double smaller = digit * std::pow(10.0, exponent);
      if (smaller >= scale) continue;
      const PlannedScenario planned = plan_at_scale(loaded, smaller);
      if (excess_of(exec::Forecast(planned.scenario, planned.plan)) < 0.8) return smaller;
    }
  }
  return std::nullopt;
}

void refuse_if_too_large(const scenario::Scenario& loaded, const PlannedScenario& planned, double scale) {
  const exec::Forecast forecast(planned.scenario, planned.plan);
  if (excess_of(forecast) <= 1) return;
  const auto smaller = fitting_scale(loaded, scale);
  // Real rows can have correlations that a prediction misses, so they are tried, and stopped at the limit, unless their
  // joins have keys and are far too large.
  const bool has_loop = any_node(planned.plan, [](const Node& node) {
    return node.is<Join>() && node.as<Join>()->left_keys.empty() && node.as<Join>()->condition;
  });
  const bool has_real_rows = std::ranges::any_of(loaded.tables, &scenario::Table::has_real_rows);
  if (!smaller && has_real_rows && (has_loop || excess_of(forecast) < 4)) return;
  const std::string fix = smaller ? fmt::format("Try --scale {:g}", *smaller) : "Use fewer rows, or raise --max-memory";
  const std::string rows = fmt::format("with up to {} rows at one step", format_count(forecast.most_rows()));
  if (forecast.peak_memory() > data::memory_limit()) {
    throw data::OutOfMemory(rows + ", the query would need about", forecast.peak_memory(), fix);
  }
  throw InputError(
      "", fmt::format("{}, the query passes the {} that exec can hold", rows, format_count(data::kMaxRows)), fix);
}

void check_join_number(const scenario::Scenario& scenario, int number) {
  if (number == 0) return;
  const auto joins = prepare::analyze(scenario.query, scenario).joins;
  if (joins.contains(number)) return;
  throw InputError("--join", fmt::format("there is no join {}", number), fmt::format("The query has {}", joins.size()));
}

Bytes exec_memory_limit(const Arguments& arguments) {
  const auto limit = arguments.has("max-memory") ? parse_size(arguments.text("max-memory")) : default_memory_limit();
  if (!limit || limit->value <= 0) {
    throw InputError("--max-memory " + arguments.text("max-memory"), "it is not a size", "Write it like 8GB.");
  }
  return *limit;
}

report::Execution run_scenario(const scenario::Document& document, const Arguments& arguments, Console& console) {
  const auto start = std::chrono::steady_clock::now();
  const double scale = arguments.number("scale").value_or(1);
  const auto repeats = arguments.integer("repeat", 1, kMostExecRepeats).value_or(1);
  const scenario::Scenario loaded = document.load();
  const exec::Options options{.strategy = parse_strategy(loaded.strategy),
                              .strategy_join = loaded.strategy_join,
                              .seed = static_cast<std::uint64_t>(
                                  arguments.integer("seed", 0, std::numeric_limits<std::int64_t>::max()).value_or(0))};
  std::optional<ProgressWatch> watch(console.progress("Loading the tables"));
  const PlannedScenario planned = plan_at_scale(loaded, scale);
  console.warn(planned.scenario.warnings);
  if (scale != 1 && std::ranges::any_of(loaded.tables, &scenario::Table::has_real_rows)) {
    console.warn({"--scale leaves tables with `data` or `path` as they are"});
  }
  exec::check_executable(planned.plan);
  check_join_number(planned.scenario, options.strategy_join);
  refuse_if_too_large(loaded, planned, scale);
  const exec::Inputs inputs = exec::load(planned.scenario, planned.plan, options.seed);
  report::Execution execution{
      .load_time = Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()),
      .threads = thread_count()};
  std::ranges::copy_if(planned.scenario.assumptions, std::back_inserter(execution.assumptions),
                       [](const scenario::Assumption& assumption) { return assumption.key.starts_with("tables."); });
  if (arguments.has("verify")) {
    watch.emplace(console.progress("Verifying"));
    execution.verification = exec::verify(planned.scenario, planned.plan, inputs, options.seed);
  }
  watch.emplace(console.progress("Running the query"));
  Seconds fastest(std::numeric_limits<double>::infinity());
  for (std::int64_t run = 0; run < repeats; ++run) {
    execution.result = {};
    execution.result = exec::execute(planned.plan, inputs, planned.scenario.conf.get(spark::kAnsiEnabled), options);
    fastest = std::min(fastest, execution.result.time);
  }
  execution.result.time = fastest;
  return execution;
}

void write_all_rows(const report::Execution& execution, bool as_json, bool for_terminal, const report::Output& output) {
  if (!as_json) return report::write_csv_rows(execution.result.table, for_terminal, output);
  report::write_json_rows(render(report::exec_report(execution), {report::Format::Json}), execution.result.table,
                          output);
}

ExitStatus answer_exec(const Arguments& arguments, Console& console) {
  const UseResources resources(static_cast<int>(arguments.integer("threads", 1, kMostExecThreads).value_or(0)),
                               exec_memory_limit(arguments));
  const Input input = read_input(arguments, console);
  report::Execution execution = within(input.place, [&] { return run_scenario(input.document, arguments, console); });
  const std::string format = arguments.text("format"), file = arguments.text("output");
  execution.shows_rows = !arguments.has("output") || file == "-";
  if (!execution.shows_rows && file != "none") {
    write_file(file, [&, progress = console.progress("Writing " + file)](std::ostream& stream) {
      double pieces = 0;
      const auto all_pieces = static_cast<double>(data::pieces_in(execution.result.table.rows, data::kBatchRows) + 3);
      write_all_rows(execution, lower(file).ends_with(".json"), false, [&](std::string_view text) {
        stream << text;
        if (progress) progress(++pieces / all_pieces);
      });
    });
    execution.written_to = file;
  }
  if (execution.shows_rows && (format == "json" || format == "csv" || file == "-")) {
    write_all_rows(execution, format == "json", console.is_terminal(),
                   [&](std::string_view text) { console.print(text); });
  } else {
    print_report(report::exec_report(execution), arguments, console);
  }
  if (!execution.verification || execution.verification->passed()) return kAnswered;
  console.tell("verification failed: the strategies gave different rows, which is a fault in joinsim");
  return kCheckFailed;
}

}  // namespace

Command exec_command() {
  Options scenario_options = input_options();
  std::ranges::find(scenario_options, "strategy", &Option::name)->help =
      "run every join that has equality keys this way";
  return {
      "exec",
      {"SCENARIO"},
      "What rows come out?",
      "Runs the query for real, in memory, with the plan that Spark starts with. Rows come from a table's data or "
      "CSV file, or are generated from its columns. Text shows the first rows; csv and json hold them all.",
      Options{{"scale", "FACTOR", "generate this many times the rows, with the same skew and match rates"},
              {"output", "FILE", "write every row there: as JSON if it ends in .json, else as CSV; or 'none'", {}, 'o'},
              {"verify", "", "run every strategy, compare their rows, and check the simulator's row counts"},
              {"threads", "N", "how many threads to use (default: one for each core)"},
              {"max-memory", "SIZE", "refuse work that needs more (default: 80% of what is free)"},
              {"repeat", "N", "report the fastest of this many runs"},
              {"seed", "N", "the seed of generated rows and of rand() (default 0)"}} +
          scenario_options + format_option(),
      {"joinsim exec job.json --scale 0.001 --verify", "joinsim exec files.json --output joined.csv"},
      answer_exec};
}

}  // namespace joinsim::cli
