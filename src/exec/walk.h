#pragma once

#include "exec/specimen.h"

// How each strategy brings a specimen's rows together on a small cluster, one step at a time.
namespace joinsim::exec {

/// Its tasks, and its shuffle partitions.
inline constexpr int kWalkTasks = 3;

struct WalkStep {
  enum class Action { Start, Collect, Copy, Hash, Shuffle, Sort, Build, Probe, Compare, Merge, Finish };
  /// The places of some left rows and of some right rows.
  using Rows = std::array<std::vector<int>, 2>;

  Action action = Action::Start;
  std::array<Rows, kWalkTasks> tasks;
  std::array<Rows, kWalkTasks> active;  // those of each task that the step looks at
  Rows driver;
  std::vector<Specimen::Pair> output;  // so far
  std::size_t new_output = 0;          // the last of those are this step's
};

struct Walk {
  Strategy strategy;
  std::size_t build = 1;        // the side that is held in memory
  std::vector<WalkStep> steps;  // none if the strategy cannot run this join
};

Walk walk(const Specimen& specimen, Strategy strategy);

}  // namespace joinsim::exec
