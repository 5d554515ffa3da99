#pragma once

#include <map>
#include <vector>

#include "eventlog/application.h"
#include "scenario/observed.h"

namespace joinsim::eventlog {

/// How a stage used the cluster's slots.
struct SlotUse {
  Seconds ready;  // from when only the lack of a slot held it back
  /// In order of launch, for how long each task kept its slot from the next. That includes the scheduler's delays,
  /// failed attempts, and the tasks of any stage that was not asked about. Long stages have their tasks in groups.
  std::vector<scenario::LoggedTasks> tasks;
  double slot_share = 1;  // that it used, if it left the others idle while its tasks waited, as they do for locality
};

std::map<const Stage*, SlotUse> slot_use(const std::vector<const Stage*>& stages, const Application& application,
                                         int slots_each);

/// The most tasks of these stages that one executor ran at once.
int most_tasks_at_once(const std::vector<const Stage*>& stages);

}  // namespace joinsim::eventlog
