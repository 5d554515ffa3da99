#pragma once

#include <string>
#include <vector>

#include "sim/cluster.h"

namespace joinsim::sim {

/// Holds a query's stages to what a log measured. A stage that is as it was plays its logged tasks. Any other costs
/// what it did, times the model's new work over its old.
class Anchor {
 public:
  explicit Anchor(const scenario::LoggedRun& run) : run_(run), is_claimed_(run.stages.size()) {}

  [[nodiscard]] bool has_times() const { return run_.start.has_value(); }

  /// The next logged stage of that name, or null.
  const scenario::LoggedStage* claim(const std::string& name);

  /// Sets the stage's pace, pause and memory, from `logged` or else from the logged stage that is most like it.
  void hold(Stage& stage, const scenario::LoggedStage* logged, const Cluster& cluster) const;

 private:
  [[nodiscard]] const scenario::LoggedStage* most_like(const Stage& stage) const;
  [[nodiscard]] Seconds usual_pause() const;

  const scenario::LoggedRun& run_;
  std::vector<bool> is_claimed_;
};

/// The time that a task spends on reading and writing tables, if nothing else uses the store.
Seconds storage_time(const TaskDemand& demand, const scenario::Cluster& hardware, double luck = 1);

}  // namespace joinsim::sim
