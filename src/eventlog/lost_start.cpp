#include "eventlog/lost_start.h"

#include <algorithm>

#include "eventlog/slot_times.h"

namespace joinsim::eventlog {

void infer_lost_executors(Application& application) {
  if (std::ranges::none_of(application.executors,
                           [](const Executor& executor) { return !executor.added && executor.first_task_end; }))
    return;
  std::vector<const Stage*> stages;
  for (const auto& entry : application.stages) stages.push_back(&entry.second);
  const int most = most_tasks_at_once(stages);
  for (Executor& executor : application.executors) executor.cores = executor.added ? executor.cores : most;
  application.warnings.emplace_back(
      "the start of this log is missing, so its executors are inferred from their tasks, and some settings may be "
      "lost");
}

}  // namespace joinsim::eventlog
