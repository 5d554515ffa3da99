#include "calibrate/anchor.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "calibrate/measurements.h"

namespace joinsim::calibrate {
namespace {

/// How many times as long the logged tasks took as the simulated ones, leaving out the wait for the network.
double pace_of(const sim::StageResult& simulated, const eventlog::MeasuredStage& measured) {
  double logged = 0;
  for (const auto& task : measured.tasks) logged += slot_time(task) - bulk_fetch_wait(task);
  logged *= measured.planned_tasks / static_cast<double>(measured.tasks.size());
  const Seconds ours = simulated.time.total() - simulated.time[sim::Activity::Network];
  return ours.value > 0 ? logged / ours.value : 1;
}

scenario::Document with_stated_time(scenario::Document document, const eventlog::MeasuredStage& stage, double seconds) {
  for (const auto& stated : stage.stated) {
    const double each = seconds / static_cast<double>(stage.stated.size()) / stated.times;
    document =
        document.with(stated.key, fmt::format("{:.4g}{}", each < 1e-3 ? each * 1e9 : each, each < 1e-3 ? "ns" : "s"));
  }
  return document;
}

scenario::Document with_costs(const scenario::Document& document, const model::Work& costs, bool only_task_cpu) {
  auto json = document.json();
  for (const model::Cost cost : model::kAllCosts) {
    if (const model::CostInfo info = model::describe(cost); info.is_task_cpu() || !only_task_cpu)
      json["observed"]["costs"][std::string(info.name)] = std::stod(fmt::format("{:.3g}", costs[cost]));
  }
  return scenario::Document(std::move(json), document.directory());
}

/// What a stage does that is not modelled takes up the difference; failing that, the unit costs of its work do.
scenario::Document closer_to_log(scenario::Document document, const eventlog::Replay& replay,
                                 const advise::Context& context) {
  constexpr double kNoise = 0.1;  // seconds of a stage that are not worth explaining
  constexpr double kFirm = 2500;  // a weight, in place of a small noise, so that no stage is dropped as wild
  const advise::Trial trial = advise::Evaluator(context).simulate(document);
  if (!trial.succeeds()) return document;
  const model::Work costs = advise::model_for(trial.prepared.scenario, context.model).costs;
  std::vector<model::Measurement> measurements;
  for (const auto& [id, measured] : paired_stages(replay, trial.prediction)) {
    if (measured->tasks.empty()) continue;
    const sim::StageResult& simulated = trial.prediction.stages[id];
    model::Work work;
    std::ranges::copy(simulated.work, work.amounts.begin());
    for (const model::Cost cost : model::kAllCosts) work[cost] *= model::describe(cost).is_task_cpu() ? 1 : 0;
    const double modelled = std::inner_product(work.amounts.begin(), work.amounts.end(), costs.amounts.begin(), 0.0);
    const double wanted = (modelled + simulated.stated_time.value) * pace_of(simulated, *measured);
    const double stated = measured->stated.empty() ? 0 : std::max(0.0, wanted - modelled);
    document = with_stated_time(std::move(document), *measured, stated);
    if (stated == 0) measurements.push_back({work, wanted, wanted + kNoise, kFirm});
  }
  return with_costs(document, model::fit_costs(measurements, costs, {.common = 0.05, .each = 0.2, .noise = 1}).costs,
                    /*only_task_cpu=*/true);
}

}  // namespace

// The first fit shares the tasks' time out among the kinds of cost. The rounds then close the gap that is left,
// whatever in the simulation causes it.
scenario::Document anchored(const eventlog::Replay& replay, const advise::Context& context) {
  constexpr int kRounds = 3;
  const advise::Trial trial = advise::Evaluator(context).simulate(replay.scenario);
  const model::Fit fit = model::fit_costs(measurements_of(replay, trial, context.model, Purpose::Anchor),
                                          context.model.costs, {.common = 0.5, .each = 0.3, .noise = 0.03});
  scenario::Document document = with_costs(replay.scenario, fit.costs, /*only_task_cpu=*/false);
  for (int round = 0; round < kRounds; ++round) document = closer_to_log(std::move(document), replay, context);
  return document;
}

}  // namespace joinsim::calibrate
