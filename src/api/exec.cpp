#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <ostream>

#include "api/inputs.h"
#include "core/parallel.h"
#include "core/text.h"
#include "exec/forecast.h"
#include "plan/print.h"
#include "prepare/catalog.h"
#include "prepare/prepare.h"
#include "report/words.h"
#include "scenario/complete.h"
#include "store/write_parquet.h"

namespace joinsim::api {
namespace {

struct PlannedScenario {
  prepare::Warnings warnings;
  scenario::Scenario scenario;
  sql::Analysis analysis;
  NodePtr plan;
  bool is_measured = true;
};

/// The strategy replaces only the algorithm, so the plan is made without its hints.
PlannedScenario plan_at_scale(scenario::Scenario scenario, double scale, measure::TableCache& tables,
                              bool measures = true) {
  scenario.strategy.clear();
  if (scale != 1) scenario::scale_tables(scenario, scale);
  prepare::Prepared prepared = measures ? prepare::prepare(std::move(scenario), tables)
                                        : prepare::prepare_unmeasured(std::move(scenario), tables);
  NodePtr plan = prepare::executable_plan(prepared);
  return {prepared.warnings(), std::move(prepared.scenario), std::move(prepared.analysis), std::move(plan),
          prepared.is_measured};
}

/// How many times too large the work is predicted to be.
double excess_of(const exec::Forecast& forecast) {
  return std::max(forecast.peak_memory() / data::memory_limit(), forecast.most_rows() / data::kMaxRows);
}

/// The largest of 0.5, 0.2, 0.1, 0.05 and so on that is predicted to fit with some room to spare.
std::optional<double> fitting_scale(const scenario::Scenario& loaded, double scale, measure::TableCache& tables) {
  for (int exponent = static_cast<int>(std::floor(std::log10(scale))); exponent >= -15; --exponent) {
    for (const double digit : {5, 2, 1}) {
      const double smaller = digit * std::pow(10.0, exponent);
      if (smaller >= scale) continue;
      const PlannedScenario planned = plan_at_scale(loaded, smaller, tables);
      if (excess_of(exec::Forecast(planned.scenario, planned.plan)) < 0.8) return smaller;
    }
  }
  return std::nullopt;
}

void refuse_if_too_large(const scenario::Scenario& loaded, const PlannedScenario& planned, double scale,
                         measure::TableCache& tables) {
  const exec::Forecast forecast(planned.scenario, planned.plan);
  if (excess_of(forecast) <= 1) return;
  const auto smaller = fitting_scale(loaded, scale, tables);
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

/// Measuring real tables for a forecast costs more than most queries, so it waits until a join shows a need for it.
void refuse_late_if_too_large(const scenario::Scenario& loaded, double scale, measure::TableCache& tables) {
  std::optional<PlannedScenario> measured;
  try {
    measured = plan_at_scale(loaded, scale, tables);
  } catch (const InputError&) {
    return;  // Columns that the query does not need may be faulty, or not fit. The limit still stops the work.
  }
  refuse_if_too_large(loaded, *measured, scale, tables);
}

bool has_ending(const std::optional<Path>& file, std::string_view ending) {
  return file && lower(file->string()).ends_with(ending);
}

void check_parquet_output(const NodePtr& plan) {
  std::vector<std::string> names(plan->output.size());
  std::ranges::transform(plan->output, names.begin(), &Attribute::name);
  store::check_parquet_columns(names);
}

/// One request, from its scenario to its rows.
class ExecRun {
 public:
  ExecRun(const scenario::Document& document, const ExecRequest& request, Workspace& workspace)
      : loaded_(document.load()),
        request_(request),
        workspace_(workspace),
        options_{.strategy = parse_strategy(loaded_.strategy),
                 .strategy_join = loaded_.strategy_join,
                 .seed = request.seed,
                 .least_thinned_rows =
                     request.whole_joins || request.verify ? exec::kNeverThinned : exec::kUsualLeastThinnedRows} {
    if (scenario::drop_stated_sizes(loaded_)) workspace.warn({"exec runs a table with `path` at the size that it has"});
  }

  /// With every table, and the result, whole in memory.
  report::Execution held() {
    std::optional<ProgressWatch> watch(workspace_.begin(Step::LoadingTables));
    PlannedScenario planned = plan_at_scale(loaded_, request_.scale, workspace_.tables(), request_.verify);
    check(planned);
    exec::Options options = options_;
    if (!planned.is_measured)
      options.on_runaway = [&] { refuse_late_if_too_large(loaded_, request_.scale, workspace_.tables()); };
    exec::Inputs inputs = exec::load(planned.scenario, planned.plan, options.seed);
    report::Execution execution = once_loaded(planned);
    if (request_.verify) {
      watch.emplace(workspace_.begin(Step::Verifying));
      execution.verification = exec::verify(planned.scenario, planned.plan, inputs, options.seed);
    }
    // Letting go of the tables lets the run free their rows.
    for (scenario::Table& table : planned.scenario.tables) table.stored = nullptr, table.measured = nullptr;
    watch.emplace(workspace_.begin(Step::Executing));
    Seconds fastest(std::numeric_limits<double>::infinity());
    for (int left = std::max(request_.repeat, 1); left-- > 0;) {
      execution.result = {};
      execution.result = exec::execute(planned.plan, left > 0 ? inputs : std::exchange(inputs, {}),
                                       planned.scenario.conf.get(spark::kAnsiEnabled), options);
      fastest = std::min(fastest, execution.result.time);
    }
    execution.result.time = fastest;
    return execution;
  }

  /// With the largest table a slice at a time, and if `may_write`, perhaps straight to the output. Nothing if the plan
  /// does not allow that, or if anything goes wrong: only whole tables show whether it is a fault, and which comes
  /// first. The output is then as it was.
  std::optional<report::Execution> streamed(bool may_write) try {
    const auto stream_of = [&](const scenario::Scenario& scenario, const NodePtr& plan) {
      const auto stream = exec::find_stream(scenario, plan);
      return may_write || (stream && stream->end != nullptr) ? stream : std::nullopt;
    };
    const ProgressWatch watch(workspace_.begin(Step::LoadingTables));
    scenario::Scenario scenario = loaded_;
    if (const auto preview = prepare::preview(scenario, workspace_.tables())) {
      const auto stream = stream_of(preview->scenario, prepare::executable_plan(*preview));
      if (!stream) return std::nullopt;
      scenario.find(stream->table)->extent.reads_rows = false;
    }
    const PlannedScenario planned = plan_at_scale(std::move(scenario), request_.scale, workspace_.tables(), false);
    const auto stream = stream_of(planned.scenario, planned.plan);
    if (!stream) return std::nullopt;
    check(planned);
    exec::Options options = options_;
    options.on_runaway = [] { throw InputError("", "a join may be too large"); };
    exec::Inputs inputs = exec::load(planned.scenario, planned.plan, options.seed, stream->table);
    report::Execution execution = once_loaded(planned);
    const auto run = [&](const exec::SinkOpener& open_sink, const ProgressWatch::Report& progress) {
      execution.result = exec::execute_in_slices(
          planned.plan, std::move(inputs), *stream, *planned.scenario.find(stream->table)->stored,
          planned.scenario.conf.get(spark::kAnsiEnabled), options, open_sink, progress);
    };
    if (stream->end != nullptr) {
      run({}, workspace_.begin(Step::Executing));
      return execution;
    }
    execution.written_to = request_.output->string();
    workspace_.write(*request_.output, [&](std::ostream& file) {
      const auto open_sink = [&](const data::Table& shape) {
        if (has_ending(request_.output, ".parquet")) return store::parquet_sink(shape, file);
        return report::csv_sink(shape.names, [&file](std::string_view text) { file << text; });
      };
      run(open_sink, workspace_.begin(Step::Writing, execution.written_to));
    });
    return execution;
  } catch (const InputError&) {
    return std::nullopt;
  }

 private:
  void check(const PlannedScenario& planned) {
    workspace_.warn(report::words(planned.warnings));
    if (request_.scale != 1 && std::ranges::any_of(loaded_.tables, &scenario::Table::has_real_rows)) {
      workspace_.warn({"--scale leaves tables with `data` or `path` as they are"});
    }
    exec::check_executable(planned.plan);
    if (has_ending(request_.output, ".parquet")) check_parquet_output(planned.plan);
    prepare::check_join_number(planned.analysis, options_.strategy_join);
    if (planned.is_measured) refuse_if_too_large(loaded_, planned, request_.scale, workspace_.tables());
  }

  [[nodiscard]] report::Execution once_loaded(const PlannedScenario& planned) const {
    report::Execution execution{
        .load_time = Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count()),
        .threads = thread_count()};
    std::ranges::copy_if(planned.scenario.assumptions, std::back_inserter(execution.assumptions),
                         [](const scenario::Assumption& assumption) { return assumption.key.starts_with("tables."); });
    return execution;
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  scenario::Scenario loaded_;
  const ExecRequest& request_;
  Workspace& workspace_;
  exec::Options options_;
};

void write_result(const report::Execution& execution, const Path& output, Workspace& workspace) {
  workspace.write(output, [&](std::ostream& file) {
    const ProgressWatch::Report progress = workspace.begin(Step::Writing, output.string());
    if (has_ending(output, ".parquet")) return store::write_parquet(execution.result.table, file, progress);
    const auto format = has_ending(output, ".json") ? report::RowFormat::Json : report::RowFormat::Csv;
    report::write_rows(
        execution, format, [&](std::string_view text) { file << text; }, progress);
  });
}

}  // namespace

report::Execution Session::exec(const ExecRequest& request) {
  Workspace workspace(*this);
  const Input input = read_input(request.source, request.overrides, workspace.context_for({}), workspace);
  refuse_plan(input, "exec");
  if (request.output) workspace.check_output(*request.output);
  // What has gone into a pipe cannot be taken back, and JSON starts with the number of rows.
  const bool may_write = request.output && !has_ending(request.output, ".json") &&
                         files_->status(*request.output).kind != FileStatus::Kind::Stream;
  ExecRun run = within(input.place, [&] { return ExecRun(input.document, request, workspace); });
  auto streamed = !request.verify && request.repeat <= 1 ? run.streamed(may_write) : std::nullopt;
  report::Execution execution = streamed ? std::move(*streamed) : within(input.place, [&] { return run.held(); });
  if (!request.output) return execution;
  execution.shows_rows = false;
  if (execution.written_to.empty()) write_result(execution, *request.output, workspace);
  execution.written_to = request.output->string();
  return execution;
}

std::vector<std::pair<std::string, report::Execution>> Session::exec_each(const ExecRequest& request) {
  if (request.output) throw InputError("--output", "a file holds the rows of one variant", "Name one.");
  Workspace workspace(*this);
  std::vector<std::pair<std::string, report::Execution>> each;
  for (const Input& input : read_inputs(request.source, request.overrides, workspace.context_for({}), workspace)) {
    refuse_plan(input, "exec");
    each.emplace_back(input.name,
                      within(input.place, [&] { return ExecRun(input.document, request, workspace).held(); }));
  }
  return each;
}

void Session::write_rows(const report::Execution& execution, report::RowFormat format, const report::Output& output) {
  const UseResources resources(resources_);
  report::write_rows(execution, format, output);
}

}  // namespace joinsim::api
