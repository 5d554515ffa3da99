#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sim/step.h"

namespace joinsim::sim {

class Query;

/// One task, by its run of like tasks and its number in the stage.
struct TaskId {
  std::size_t run = 0;
  double index = 0;
  int failures = 0;
  double tasks = 1;  // more for a batch that is run again
  // What it ran short of. A retry may by chance find more room, but no answer should rest on that.
  std::optional<Shortage> doom;
};

/// A stage while it runs.
struct Stage {
  Query* query = nullptr;
  StageResult result;
  StepPtr step;
  StageNeeds needs;
  std::vector<const BroadcastOutput*> broadcasts;  // those that `needs` names
  Bytes execution_memory;                          // of each executor, beside the broadcasts that it holds
  Placement* output = nullptr;                     // if it writes a shuffle

  // What a log says of it: see Anchor.
  bool is_played = false;  // its tasks are the logged ones
  double slot_share = 1;   // of the slots that it may use
  int running = 0;
  double pace = 1, room = 1;
  std::optional<Seconds> pause, build_time, modelled_build;

  std::function<void(Bytes result)> on_result;  // a task has a result for the driver
  std::function<void()> on_end;                 // either may be empty

  double total = 0, launched = 0, finished = 0;
  int blockers = 0;  // stages or delays that it waits for
  bool has_ended = false;
  Seconds locality_wait;  // that its last task has yet to sit out
  std::size_t next_run = 0;
  double launched_of_run = 0;
  std::deque<TaskId> retries;

  // The run that was priced last, and what one of its tasks needs.
  std::optional<std::size_t> priced_run;
  Bytes priced_share;
  TaskDemand priced;
  std::size_t booked_runs = 0;

  model::Work work;
  std::vector<std::pair<Seconds, double>> durations;  // of tasks that succeeded, each with how many
  std::vector<double> tasks_by_executor;              // whose shuffle files each holds
  double lost = 0;                                    // tasks whose files are gone, and that nothing has needed since
  Stage* original = nullptr;                          // if it makes up for such tasks
  std::vector<Stage*> repeats;                        // that make up for its own
  std::vector<std::pair<double, double>> by_share;    // falling shares, each with the tasks that have at least as much
  std::optional<Seconds> speculation_limit;

  [[nodiscard]] double pending() const { return total - launched + static_cast<double>(retries.size()); }
  Seconds median_duration();
  /// How many of its tasks have at least this share of the rows.
  double tasks_above(double share);
  [[nodiscard]] std::size_t commonest_run() const;
  /// A new stage of this many of its commonest tasks, to make up for lost output.
  [[nodiscard]] Stage repeated(double tasks);
};

/// The stages that have been submitted and have not ended, in order of precedence.
using ActiveStages = std::vector<Stage*>;

}  // namespace joinsim::sim
