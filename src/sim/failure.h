#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/units.h"

// The limits that a query meets, and how it fails when it passes one.
namespace joinsim::sim {

enum class Outcome {
  Ok,
  DriverOom,
  ExecutorOom,
  BroadcastTimeout,
  BroadcastTooLarge,
  MaxResultSize,
  ContainerKilled,
  DiskFull
};

/// As in the JSON output.
constexpr std::string_view name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::Ok: return "ok";
    case Outcome::DriverOom: return "driver_oom";
    case Outcome::ExecutorOom: return "executor_oom";
    case Outcome::BroadcastTimeout: return "broadcast_timeout";
    case Outcome::BroadcastTooLarge: return "broadcast_too_large";
    case Outcome::MaxResultSize: return "max_result_size";
    case Outcome::ContainerKilled: return "container_killed";
    case Outcome::DiskFull: return "disk_full";
  }
  return {};
}
inline std::string to_string(Outcome outcome) { return std::string(name_of(outcome)); }

namespace place {

struct OnDriver {};
struct InStage {
  int stage = 0;
};
struct InTask {
  int stage = 0;
  double task = 0;
};

}  // namespace place

/// What a task wanted room for.
enum class TaskNeed { SortPage, HashTable, GroupRow, LoadedBroadcast, ResultRows, UntrackedBuffers, DiskFiles };

/// What was going on when a query failed. `tables` are those that the broadcast's rows come from.
namespace cause {

struct CollectingBroadcast {
  std::vector<std::string> tables;
};
struct BuildingBroadcast {
  std::vector<std::string> tables;
};
struct TooManyBroadcastRows {
  std::vector<std::string> tables;
  double rows = 0, most = 0;
};
struct WaitingForBroadcast {
  Seconds timeout;
};
struct PythonWorkers {
  double workers = 0;
};
struct PythonCap {};
struct MapStatuses {
  double tasks = 0;
  int partitions = 0;
};
struct ListedFiles {
  double files = 0;
};

}  // namespace cause

struct Failure {
  using Place = std::variant<place::OnDriver, place::InStage, place::InTask>;
  using Cause = std::variant<TaskNeed, cause::CollectingBroadcast, cause::BuildingBroadcast,
                             cause::TooManyBroadcastRows, cause::WaitingForBroadcast, cause::PythonWorkers,
                             cause::PythonCap, cause::MapStatuses, cause::ListedFiles>;
  Place where;
  Cause cause;
  Bytes needed, available;  // both 0 when the limit is not one of bytes
  std::string log_text;     // Spark's own words, to search its log for
  std::string setting;      // the setting or scenario key that sets the limit; empty if none does
  Seconds at;
};

/// Something of which a query has only so much.
enum class Resource {
  TaskMemory,
  HashTable,
  ExecutorHeap,
  MemoryOverhead,
  PythonMemory,
  Disk,
  DriverHeap,
  ResultSize,
  BroadcastSize,
  BroadcastTime
};

/// The closest that the query came to one limit. `used` and `limit` are bytes, unless `is_time()`.
struct Margin {
  Resource what;
  double used = 0, limit = 0;
  std::string setting;
  std::string safe_value;  // the smallest value of `setting` with room to spare; empty if no value helps

  /// What happens past the limit; Ok if it only spills.
  [[nodiscard]] Outcome beyond() const;
  [[nodiscard]] bool is_fatal() const { return beyond() != Outcome::Ok; }
  [[nodiscard]] bool is_time() const { return what == Resource::BroadcastTime; }
};

}  // namespace joinsim::sim
