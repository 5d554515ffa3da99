#include "advise/evaluator.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/error.h"
#include "data/measure.h"
#include "planner/optimize.h"
#include "prepare/catalog.h"
#include "sim/simulate.h"

namespace joinsim::advise {

std::optional<double> Trial::cost() const {
  const auto& price = prepared.scenario.cluster.core_hour_price;
  return price ? std::optional(*price * prediction.core_time.value / 3600) : std::nullopt;
}

std::size_t Trial::trials_for(double small_trials) const {
  constexpr double kSmallJoins = 5, kSmallCount = 20'000, kLeast = 2;
  const Conf& conf = prepared.scenario.conf;
  double joins = 0;
  for_each_node(prepared.optimized, [&](const NodePtr& node) { joins += node->is<Join>() ? 1 : 0; });
  const double count = conf.number("spark.sql.shuffle.partitions") + prediction.peak_executors * conf.executor_cores();
  // AQE plans the whole query again after each stage.
  const double effort = std::max(1.0, std::pow(joins / kSmallJoins, 2) + count / kSmallCount);
  return static_cast<std::size_t>(std::max(kLeast, small_trials / effort));
}

model::CostModel model_for(const scenario::Scenario& scenario, const model::CostModel& model) {
  model::CostModel result = model;
  for (const auto& [name, seconds] : scenario.observed_costs) {
    const auto cost = model::find_cost(name);
    if (!cost)
      throw InputError("observed.costs." + name, "there is no such cost", "The names are those of a model file");
    result.costs[*cost] = seconds;
    result.is_built_in = false;
  }
  return result;
}

void Evaluator::measure(const scenario::Document& document, scenario::Scenario& scenario) {
  for (auto& table : scenario.tables) {
    if (!table.has_real_rows()) continue;
    const std::string key = table.name + document.directory().string() + document.json()["tables"][table.name].dump();
    const std::lock_guard lock(mutex_);
    if (!measured_.contains(key)) {
      data::measure(table);
      measured_[key] = table;
    }
    table = measured_[key];
  }
}

Trial Evaluator::simulate(const scenario::Document& document, bool timeline, sim::Batching batching) {
  scenario::Scenario scenario = document.load();
  measure(document, scenario);
  Trial trial{prepare::prepare_measured(std::move(scenario))};
  const scenario::Scenario& complete = trial.prepared.scenario;
  trial.prediction = sim::simulate(complete, trial.prepared.optimized, model_for(complete, context_.model),
                                   {context_.seed, timeline, batching});
  return trial;
}

Trial Evaluator::simulate_complete(scenario::Scenario scenario) const {
  const sql::Analysis analysis = prepare::analyze(scenario.query, scenario);
  const NodePtr optimized = planner::optimize(analysis.plan, analysis.next_id, scenario.conf).plan;
  sim::Prediction prediction = sim::simulate(scenario, optimized, model_for(scenario, context_.model), {context_.seed});
  return {{std::move(scenario), analysis.plan, optimized}, std::move(prediction)};
}

std::optional<Trial> Evaluator::attempt(const scenario::Document& document, sim::Batching batching) {
  try {
    return simulate(document, false, batching);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Evaluator::in_parallel(std::size_t jobs, const std::function<void(std::size_t)>& job,
                            bool reports_progress) const {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(jobs);
  const auto work = [&](bool is_caller) {
    for (std::size_t index = next++; index < jobs; index = next++) {
      if (is_caller && reports_progress && context_.progress)
        context_.progress(static_cast<double>(index) / static_cast<double>(jobs));
      try {
        job(index);
      } catch (...) {
        errors[index] = std::current_exception();
        next = jobs;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    const std::size_t threads = context_.threads > 0 ? context_.threads : std::thread::hardware_concurrency();
    while (helpers.size() + 1 < std::min(threads, jobs)) helpers.emplace_back(work, false);
    work(true);
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace joinsim::advise
