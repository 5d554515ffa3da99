#include "eventlog/lost_start.h"

#include <algorithm>
#include <tuple>

namespace joinsim::eventlog {

void infer_lost_executors(Application& application) {
  // The driver notes a task's end a little after it has given the slot away, so the executor's own time is used.
  std::vector<std::tuple<int, double, int>> changes;  // the executor, when, and how its running tasks change
  for (const auto& [id, stage] : application.stages) {
    for (const MeasuredTask& task : stage.tasks) {
      if (application.executors[task.executor].added) continue;
      changes.emplace_back(task.executor, task.launch.value, 1);
      changes.emplace_back(task.executor, std::min(task.finish, task.launch + task.run_time).value, -1);
    }
  }
  if (changes.empty()) return;
  std::ranges::sort(changes);
  int running = 0, most = 1;
  for (const auto& change : changes) most = std::max(most, running += std::get<2>(change));
  for (Executor& executor : application.executors) executor.cores = executor.added ? executor.cores : most;
  application.warnings.emplace_back(
      "the start of this log is missing, so its executors are inferred from their tasks, and some settings may be "
      "lost");
}

}  // namespace joinsim::eventlog
