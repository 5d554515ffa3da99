#include "advise/evaluator.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/error.h"
#include "core/parallel.h"
#include "plan/subqueries.h"
#include "profile/warm_cache.h"
#include "sim/simulate.h"

namespace joinsim::advise {

namespace {

/// Each operator over measured tables follows their samples, and each stage reads their figures again.
double measured_effort(const prepare::Prepared& prepared) {
  constexpr double kSmallPlan = 6;
  if (std::ranges::none_of(prepared.scenario.tables,
                           [](const scenario::Table& table) { return table.measured != nullptr; }))
    return 1;
  double nodes = 0;
  for_each_node(prepared.optimized, [&](const NodePtr&) { ++nodes; });
  return std::pow(nodes / kSmallPlan, 1.5);
}

void name_stages(sim::Prediction& all) {
  for (sim::StageResult& stage : all.stages) stage.name.insert(0, all.queries[stage.query].name + ": ");
}

}  // namespace

double Trial::price() const {
  const scenario::Cluster& cluster = prepared.scenario.cluster;
  const Seconds priced = cluster.core_hour_price ? prediction.core_time * *cluster.core_hour_price
                                                 : prediction.host_time * cluster.host_hour_price;
  return priced.value / 3600;
}

std::optional<double> Trial::cost() const {
  return prepared.scenario.cluster.has_price ? std::optional(price()) : std::nullopt;
}

std::vector<scenario::Assumption> Trial::assumptions() const {
  if (prepared.scenario.is_logged()) return {};  // Its rows are measured, whatever its columns are taken to hold.
  std::vector<scenario::Assumption> all = prepared.scenario.assumptions;
  all.insert(all.end(), prediction.assumed.begin(), prediction.assumed.end());
  return all;
}

std::size_t Trial::trials_for(double small_trials) const {
  constexpr double kSmallJoins = 5, kSmallCount = 20'000, kFewColumns = 20;
  const Conf& conf = prepared.scenario.conf;
  double joins = 0, one_planning = 0;
  for_each_node_with_subqueries(prepared.optimized, [&](const NodePtr& node) {
    if (!node->is<Join>()) return;
    ++joins;
    one_planning += std::max(1.0, static_cast<double>(node->output.size()) / kFewColumns);
  });
  const double count = conf.get(spark::kShufflePartitions) + prediction.peak_executors * conf.executor_cores();
  // AQE plans the whole query again after each stage, and each join then copies its columns.
  const double effort = std::max(1.0, joins * one_planning / (kSmallJoins * kSmallJoins) + count / kSmallCount);
  const auto queries = static_cast<double>(std::max<std::size_t>(prediction.queries.size(), 1));
  return static_cast<std::size_t>(small_trials / std::max(effort, measured_effort(prepared)) / queries);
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

std::shared_ptr<profile::ProfileCache> Evaluator::profiles_for(const prepare::Prepared& prepared, std::size_t place) {
  constexpr double kWorthSharingOut = 15;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<profile::ProfileCache>& profiles = profiles_[place];
  if (profiles) return profiles;
  profiles = std::make_shared<profile::ProfileCache>(prepared.scenario);
  if (measured_effort(prepared) > kWorthSharingOut) profile::warm_cache(prepare::initial_plan(prepared), profiles);
  return profiles;
}

Trial Evaluator::script_trial(prepare::Prepared prepared, sim::Options options) {
  const auto profiles = profiles_for(prepared, 0);
  std::deque<scenario::Scenario> sessions;
  std::vector<sim::Submission> submissions;
  for (const prepare::ScriptStep& step : prepared.steps) {
    if (sessions.empty() || sessions.back().conf.settings() != step.conf.settings())
      sessions.emplace_back(prepared.scenario).conf = step.conf;
    submissions.push_back({.scenario = sessions.back(),
                           .optimized = step.optimized,
                           .profiles = profiles,
                           .uncached = step.uncached,
                           .gives_result = step.gives_result});
  }
  sim::Prediction all =
      sim::simulate_script(std::move(submissions), model_for(prepared.scenario, context_.model), options);
  for (std::size_t i = 0; i < all.queries.size(); ++i) {
    all.queries[i].name = prepared.steps[i].name;
    if (!all.queries[i].leads) continue;
    prepared.optimized = prepared.steps[i].optimized;
    prepared.optimizer_notes = prepared.steps[i].optimizer_notes;
  }
  name_stages(all);
  return {std::move(prepared), std::move(all), profiles};
}

Trial Evaluator::trial_of(prepare::Prepared prepared, sim::Options options) {
  ++trials_made_;
  if (!prepared.steps.empty()) return script_trial(std::move(prepared), options);
  const auto profiles = profiles_for(prepared, 0);
  auto predictions =
      sim::simulate_together({{.scenario = prepared.scenario, .optimized = prepared.optimized, .profiles = profiles}},
                             model_for(prepared.scenario, context_.model), options);
  return {std::move(prepared), std::move(predictions.front()), profiles};
}

std::vector<sim::Submission> Evaluator::submit(const std::vector<scenario::Member>& members,
                                               std::vector<Trial>& trials) {
  ++trials_made_;
  trials.resize(members.size());
  in_parallel(members.size(), [&](std::size_t i) {
    trials[i].prepared =
        within(members[i].name, [&] { return prepare::prepare(members[i].document.load(), *context_.tables); });
    if (!trials[i].prepared.steps.empty()) {
      throw InputError(members[i].name, "one of `queries` cannot be a script, a MERGE, an UPDATE or a DELETE",
                       "Write all the statements as one `query`");
    }
    trials[i].profiles = profiles_for(trials[i].prepared, i);
  });
  std::vector<sim::Submission> submissions;
  for (std::size_t i = 0; i < members.size(); ++i)
    submissions.push_back({trials[i].prepared.scenario, trials[i].prepared.optimized, members[i].pause,
                           members[i].after, trials[i].profiles});
  return submissions;
}

std::vector<Trial> Evaluator::simulate_each(const scenario::Document& document) {
  std::vector<Trial> trials;
  const auto submissions = submit(scenario::members_of(document), trials);
  auto predictions =
      sim::simulate_together(submissions, model_for(submissions.front().scenario, context_.model), {context_.seed});
  for (std::size_t i = 0; i < trials.size(); ++i) trials[i].prediction = std::move(predictions[i]);
  return trials;
}

Trial Evaluator::application_trial(const scenario::Document& document, sim::Options options) {
  const std::vector<scenario::Member> members = scenario::members_of(document);
  std::vector<Trial> trials;
  const auto submissions = submit(members, trials);
  sim::Prediction all =
      sim::simulate_application(submissions, model_for(submissions.front().scenario, context_.model), options);
  for (std::size_t i = 0; i < members.size(); ++i)
    all.queries[i].name = members[i].name, all.queries[i].description = trials[i].prepared.scenario.description;
  name_stages(all);
  Trial& lead = trials[std::ranges::find(all.queries, true, &sim::QuerySummary::leads) - all.queries.begin()];
  lead.prediction = std::move(all);
  lead.prepared.scenario.name = scenario::name_of(document);
  return std::move(lead);
}

Trial Evaluator::simulate(const scenario::Document& document, bool timeline, sim::Batching batching) {
  const sim::Options options{context_.seed, timeline, batching};
  if (scenario::is_application(document)) return application_trial(document, options);
  return trial_of(prepare::prepare(document.load(), *context_.tables), options);
}

Trial Evaluator::simulate_complete(scenario::Scenario scenario) {
  scenario.rewrites.clear();
  scenario.strategy.clear();
  return trial_of(prepare::prepare_query(std::move(scenario)), {context_.seed});
}

std::optional<Trial> Evaluator::attempt(const scenario::Document& document, sim::Batching batching) {
  try {
    return simulate(document, false, batching);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Trial> Evaluator::attempt(scenario::Scenario complete, sim::Batching batching) {
  try {
    return trial_of(prepare::prepare_query(std::move(complete)), {context_.seed, false, batching});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Evaluator::in_parallel(std::size_t jobs, const std::function<void(std::size_t)>& job,
                            bool reports_progress) const {
  const ProgressWatch watch(reports_progress ? context_.progress : nullptr);
  parallel_for(jobs, job);
}

}  // namespace joinsim::advise
