#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "advise/commands.h"
#include "prepare/prepare.h"
#include "scenario/application.h"
#include "sim/simulate.h"

namespace joinsim::advise {

/// One simulated scenario. An application has the `prepared` of its leading query, and a script the `optimized` of its
/// leading step.
struct Trial {
  prepare::Prepared prepared;
  sim::Prediction prediction;
  std::shared_ptr<profile::ProfileCache> profiles;

  [[nodiscard]] bool succeeds() const { return prediction.outcome == sim::Outcome::Ok; }
  [[nodiscard]] bool is_application() const { return !prediction.queries.empty() && !prediction.is_script; }
  /// What its hosts cost, at the usual prices if the scenario names none.
  [[nodiscard]] double price() const;
  /// The same, only if it does.
  [[nodiscard]] std::optional<double> cost() const;
  /// The scenario's, then those that its plan brought up.
  [[nodiscard]] std::vector<scenario::Assumption> assumptions() const;
  [[nodiscard]] Subject subject() const;
  /// How many trials like this one take as long as `small_trials` of a small query. It reads no clock, so that answers
  /// repeat.
  [[nodiscard]] std::size_t trials_for(double small_trials) const;
};

/// Simulates the many scenarios behind one command. It may be called from several threads.
class Evaluator {
 public:
  explicit Evaluator(const Context& context) : context_(context) {}

  Trial simulate(const scenario::Document& document, bool timeline = false,
                 sim::Batching batching = sim::Batching::LongStages);

  /// An application's queries, each as it ran among the others.
  std::vector<Trial> simulate_each(const scenario::Document& document);

  /// A complete scenario's `query` as it stands, with no rewrites or strategy.
  Trial simulate_complete(scenario::Scenario scenario);

  /// Like simulate(), but nothing for a scenario that is refused: advice may try a change that does not apply.
  std::optional<Trial> attempt(const scenario::Document& document, sim::Batching batching = sim::Batching::LongStages);
  /// The same for a scenario that is complete already.
  std::optional<Trial> attempt(scenario::Scenario complete, sim::Batching batching);

  /// parallel_for, with the context's progress if it is wanted.
  void in_parallel(std::size_t jobs, const std::function<void(std::size_t)>& job, bool reports_progress = false) const;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] std::size_t trials_made() const { return trials_made_; }

 private:
  Trial trial_of(prepare::Prepared prepared, sim::Options options);
  Trial script_trial(prepare::Prepared prepared, sim::Options options);
  Trial application_trial(const scenario::Document& document, sim::Options options);
  /// Prepares the members as `trials`, to which the result refers.
  std::vector<sim::Submission> submit(const std::vector<scenario::Member>& members, std::vector<Trial>& trials);
  std::shared_ptr<profile::ProfileCache> profiles_for(const prepare::Prepared& prepared, std::size_t place);

  const Context& context_;
  std::atomic<std::size_t> trials_made_ = 0;
  std::mutex mutex_;
  std::map<std::size_t, std::shared_ptr<profile::ProfileCache>> profiles_;  // by query, of its first trial's tables
};

/// The model with the scenario's `observed.costs` laid over it.
model::CostModel model_for(const scenario::Scenario& scenario, const model::CostModel& model);

/// A trial as an answer, with its range and its remarks.
Answer answer_of(Trial trial, const model::CostModel& model);

}  // namespace joinsim::advise
