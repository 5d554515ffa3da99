#pragma once

#include <cstdint>
#include <vector>

#include "model/cost_model.h"
#include "scenario/scenario.h"
#include "sim/prediction.h"

namespace joinsim::profile {
class ProfileCache;
}

namespace joinsim::sim {

inline constexpr double kMaxTasks = 1e12;  // in one stage
inline constexpr int kMaxExecutors = 100'000, kMaxSlots = 1'000'000;

/// Whether a slot may take a run of tasks as one event.
enum class Batching {
  Never,
  LongStages,  // in a stage of very many waves, but not in its last ones
  EvenStages,  // also in a shorter stage, unless some tasks are slowed: times come close
  Always,      // as far as it can: plans and outcomes hold, and times are rough
};

struct Options {
  std::uint64_t seed = 0;
  bool timeline = false;
  Batching batching = Batching::LongStages;
  std::optional<Seconds> undisturbed;  // the run's time with no host lost; the simulation finds it for itself
};

/// Runs an optimised logical plan on the scenario's data and cluster. Throws an InputError past a limit of size.
Prediction simulate(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
                    const Options& options = {});

/// One of an application's queries, and when it is submitted.
struct Submission {
  const scenario::Scenario& scenario;
  NodePtr optimized;
  Seconds at;                                       // from the start, or from the end of the query below
  std::optional<std::size_t> after;                 // an earlier one, by its place
  std::shared_ptr<profile::ProfileCache> profiles;  // to share with other simulations

  // Of a script's step.
  std::vector<std::string> uncached;  // the made tables that are dropped before it
  bool gives_result = true;           // or else its rows do not count as the script's
};

/// Runs several queries on one cluster, which is that of the first. Each has its own tables and session settings, and
/// goes on when another fails. Throws an InputError if they differ in a start-up setting.
std::vector<Prediction> simulate_together(const std::vector<Submission>& submissions, const model::CostModel& model,
                                          const Options& options = {});

/// The same as one prediction: their totals, all their stages, and the plans of the query that fails first or else
/// takes longest. `queries` holds each one's part, but no names.
Prediction simulate_application(const std::vector<Submission>& submissions, const model::CostModel& model,
                                const Options& options = {});

/// The same for steps that run one after another, and stop at the first that fails.
Prediction simulate_script(std::vector<Submission> steps, const model::CostModel& model, const Options& options = {});

}  // namespace joinsim::sim
