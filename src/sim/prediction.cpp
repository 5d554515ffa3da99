#include "sim/prediction.h"

namespace joinsim::sim {

std::string to_string(Outcome outcome) {
  return std::array{"ok",
                    "driver_oom",
                    "executor_oom",
                    "broadcast_timeout",
                    "broadcast_too_large",
                    "max_result_size",
                    "container_killed",
                    "disk_full"}[static_cast<std::size_t>(outcome)];
}

std::string to_string(Activity activity) {
  return std::array{"scan",
                    "expressions",
                    "join",
                    "sort",
                    "aggregate",
                    "shuffle write",
                    "shuffle read",
                    "spill",
                    "broadcast",
                    "write",
                    "waiting for the network",
                    "waiting for disks",
                    "waiting for storage",
                    "scheduling"}[static_cast<std::size_t>(activity)];
}

}  // namespace joinsim::sim
