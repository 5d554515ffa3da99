#include "eventlog/failure.h"

#include <array>
#include <utility>

#include "core/text.h"

namespace joinsim::eventlog {

std::string outcome_of_error(std::string_view error) {
  static constexpr auto kSigns = std::to_array<std::pair<std::string_view, const char*>>(
      {{"not enough memory to build and broadcast", "driver_oom"},
       {"could not execute broadcast in", "broadcast_timeout"},
       {"futures timed out", "broadcast_timeout"},
       {"cannot broadcast the table", "broadcast_too_large"},
       {"spark.driver.maxresultsize", "max_result_size"},
       {"no space left on device", "disk_full"},
       {"exceeding memory limits", "container_killed"},
       {"exceeding physical memory limits", "container_killed"},
       {"oomkilled", "container_killed"},
       {"code 137", "container_killed"},
       {"code is 137", "container_killed"},
       {"exited with code 52", "executor_oom"},
       {"memory to build hash", "executor_oom"},
       {"could not allocate memory", "executor_oom"},
       {"unable to acquire", "executor_oom"},
       {"sparkoutofmemoryerror", "executor_oom"}});
  const std::string text = lower(error);
  for (const auto& [sign, outcome] : kSigns) {
    if (text.find(sign) != std::string::npos) return outcome;
  }
  if (text.find("outofmemoryerror") == std::string::npos && text.find("java heap space") == std::string::npos)
    return "failed";
  return text.find("lost task") != std::string::npos ? "executor_oom" : "driver_oom";
}

}  // namespace joinsim::eventlog
