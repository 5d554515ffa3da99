#include "eventlog/failure.h"

#include <array>
#include <utility>

#include "core/text.h"

namespace joinsim::eventlog {

std::string outcome_of_error(std::string_view error) {
  static constexpr auto kSigns = std::to_array<std::pair<std::string_view, const char*>>(
      {{"not enough memory to build and broadcast", "driver_oom"},
       {"could not execute broadcast in", "broadcast_timeout"},
       {"cannot broadcast the table", "broadcast_too_large"},
       {"spark.driver.maxresultsize", "max_result_size"},
       {"no space left on device", "disk_full"},
       {"exceeding memory limits", "container_killed"},
       {"exceeding physical memory limits", "container_killed"},
       {"oomkilled", "container_killed"},
       {"code 137", "container_killed"},
       {"code is 137", "container_killed"},
       {"code 52", "executor_oom"},
       {"code: 52", "executor_oom"},
       {"code is 52", "executor_oom"},
       {"status: 52", "executor_oom"},
       {"outofdirectmemoryerror", "executor_oom"},
       {"memory to build hash", "executor_oom"},
       {"could not allocate memory", "executor_oom"},
       {"unable to acquire", "executor_oom"},
       {"sparkoutofmemoryerror", "executor_oom"}});
  const std::string text = lower(error);
  for (const auto& [sign, outcome] : kSigns) {
    if (text.find(sign) != std::string::npos) return outcome;
  }
  const auto has = [&](std::string_view sign) { return text.find(sign) != std::string::npos; };
  // Spark 2 words a broadcast's timeout so, and so does every release a remote call's.
  if (has("futures timed out") && !has("rpc") && !has("lost task")) return "broadcast_timeout";
  if (!has("outofmemoryerror") && !has("java heap space") && !has("direct buffer memory")) return "failed";
  return has("lost task") || has("fetchfailed") ? "executor_oom" : "driver_oom";
}

}  // namespace joinsim::eventlog
