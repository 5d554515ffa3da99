#include "calibrate/calibrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calibrate/anchor.h"
#include "calibrate/measurements.h"
#include "core/error.h"

namespace joinsim::calibrate {
namespace {

constexpr std::size_t kMostFolds = 24;
constexpr double kUndetermined = 0.85;  // of the starting doubt

struct UsableQuery {
  const eventlog::Replay* replay = nullptr;
  std::optional<scenario::Document> scenario;
  std::vector<model::Measurement> measurements;
  Seconds before, after;
  double rows = 0;
  std::size_t fold = 0;
  double speed = 0;  // of its hosts' processor, if they are named
};

std::vector<UsableQuery> usable_queries(const std::vector<eventlog::Replay>& replays, const advise::Context& context,
                                        std::vector<std::string>& skipped) {
  advise::Evaluator evaluator(context);
  std::vector<UsableQuery> queries(replays.size());
  std::vector<const char*> reasons(replays.size());
  evaluator.in_parallel(
      replays.size(),
      [&](std::size_t i) {
        const eventlog::Replay& replay = replays[i];
        const auto scenario =
            replay.failed || !replay.is_modelled() ? std::nullopt : std::optional(unanchored(replay, context));
        const auto trial = scenario ? advise::Evaluator(context).attempt(*scenario) : std::nullopt;
        if (!trial || !trial->succeeds()) {
          reasons[i] = replay.failed ? "it failed or never ended" : "it does something that is not modelled";
          return;
        }
        queries[i] = {&replay, scenario, measurements_of(replay, *trial, context.model, Purpose::Calibrate),
                      trial->prediction.logged_seconds()};
        if (const auto& processor = trial->prepared.scenario.cluster.processor) queries[i].speed = processor->speed;
        for (const auto& table : trial->prepared.scenario.tables) queries[i].rows += table.rows;
        if (queries[i].measurements.empty()) reasons[i] = "none of its stages matches the simulation";
      },
      true);
  for (std::size_t i = 0; i < replays.size(); ++i) {
    if (reasons[i] != nullptr) skipped.push_back(fmt::format("{}: {}", replays[i].name, reasons[i]));
  }
  std::erase_if(queries, [](const UsableQuery& query) { return query.measurements.empty(); });
  return queries;
}

std::size_t assign_folds(std::vector<UsableQuery>& queries) {
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i].fold = i % kMostFolds;
  return std::min(kMostFolds, queries.size());
}

model::Fit fit_without(const std::vector<UsableQuery>& queries, std::optional<std::size_t> fold,
                       const model::CostModel& start) {
  std::vector<model::Measurement> measurements;
  for (const auto& query : queries) {
    if (query.fold != fold)
      measurements.insert(measurements.end(), query.measurements.begin(), query.measurements.end());
  }
  model::Fit fit = model::fit_costs(measurements, start.costs);
  // The machine's common factor says nothing of a store's delays.
  for (const model::Cost cost : model::kAllCosts) {
    if (model::describe(cost).kind == model::CostInfo::Kind::Wait) fit.costs[cost] = start.costs[cost];
  }
  return fit;
}

}  // namespace

Calibration calibrate(const std::vector<eventlog::Replay>& replays, const advise::Context& context) {
  Calibration calibration{context.model};
  std::vector<UsableQuery> queries = usable_queries(replays, context, calibration.skipped);
  if (queries.empty()) {
    throw InputError("calibrate", "no query in these logs can be used",
                     calibration.skipped.empty() ? "They need a finished SQL query" : calibration.skipped[0]);
  }
  calibration.model.scaling.speed = queries[0].speed;
  advise::Evaluator(context).in_parallel(
      assign_folds(queries),
      [&](std::size_t fold) {
        advise::Context held_out = context;
        held_out.model.scaling = calibration.model.scaling;
        held_out.model.costs = fit_without(queries, fold, context.model).costs;
        for (auto& query : queries) {
          if (query.fold == fold)
            query.after = advise::Evaluator(held_out).simulate(*query.scenario).prediction.logged_seconds();
        }
      },
      true);

  model::CostModel& model = calibration.model;
  model.largest_rows = 0;
  for (const auto& query : queries) {
    const Seconds measured = std::max(query.replay->elapsed, Seconds(1e-3));
    calibration.queries.push_back({query.replay->name, measured, query.before, query.after});
    calibration.error_before += std::abs(query.before / measured - 1) / static_cast<double>(queries.size());
    calibration.error_after += std::abs(query.after / measured - 1) / static_cast<double>(queries.size());
    model.largest_rows = std::max(model.largest_rows, query.rows);
  }
  if (!calibration.is_better()) {
    model = context.model;
    return calibration;
  }
  const model::Fit fit = fit_without(queries, std::nullopt, context.model);
  for (std::size_t i = 0; i < model::kCosts; ++i) {
    if (fit.doubt.amounts[i] > kUndetermined)
      calibration.undetermined.emplace_back(model::describe(static_cast<model::Cost>(i)).name);
  }
  model.costs = fit.costs;
  model.error = calibration.error_after;
  model.fitted_on = fmt::format("{} logged queries of up to {} rows", queries.size(), format_count(model.largest_rows));
  model.is_built_in = false;
  return calibration;
}

}  // namespace joinsim::calibrate
