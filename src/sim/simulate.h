#pragma once

#include <cstdint>

#include "model/cost_model.h"
#include "scenario/scenario.h"
#include "sim/prediction.h"

namespace joinsim::sim {

inline constexpr double kMaxTasks = 1e12;  // in one stage
inline constexpr int kMaxExecutors = 100'000, kMaxSlots = 1'000'000;

/// Whether a slot may take a run of tasks as one event.
enum class Batching {
  Never,
  LongStages,  // in a stage of very many waves, but not in its last ones
  Always,      // as far as it can: plans and outcomes hold, and times are rough
};

struct Options {
  std::uint64_t seed = 0;
  bool timeline = false;
  Batching batching = Batching::LongStages;
};

/// Runs an optimised logical plan on the scenario's data and cluster. Throws an InputError past a limit of size.
Prediction simulate(const scenario::Scenario& scenario, const NodePtr& optimized, const model::CostModel& model,
                    const Options& options = {});

}  // namespace joinsim::sim
