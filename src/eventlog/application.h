#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "eventlog/logged_plan.h"
#include "eventlog/measured.h"

// All that joinsim keeps of an event log. Moments are seconds since 1970. Of the environment it keeps only the settings
// that it models, so no credential can travel further.
namespace joinsim::eventlog {

using Settings = std::map<std::string, std::string>;

struct Executor {
  std::string host;
  int cores = 0;
  std::optional<Seconds> added, removed;
  std::optional<Seconds> first_task_end;
};

struct Stage {
  int planned_tasks = 0;
  bool writes_shuffle = false;
  std::optional<int> failed_task;  // the index of the first that failed by itself
  Seconds submitted, end;
  std::vector<MeasuredTask> tasks;                    // the first that succeeded for each partition, as they ended
  std::unordered_map<AccumulatorId, double> metrics;  // summed over them
  /// For each shuffle that the stage reads, each task's index and the rows that it read.
  std::map<AccumulatorId, std::vector<std::pair<int, double>>> rows_read;
};

/// One SQL execution.
struct Query {
  std::int64_t id = 0;
  std::string description;
  Seconds start, end;  // if it never ended, `end` is the last that was heard of it
  bool has_ended = false;
  std::string error;       // empty unless it failed
  std::string task_error;  // of its last task that failed
  Settings settings;       // its own, over the application's
  std::vector<LoggedNode>
      plans;             // the first; then the last; and between them the last with every join, if AQE removed one
  std::set<int> stages;  // of its jobs, whether they ran or not
  std::map<AccumulatorId, double> driver_metrics;
  bool is_outside_sql = false;  // it stands for a stage of no query

  [[nodiscard]] Seconds elapsed() const { return end - start; }
  [[nodiscard]] const LoggedNode& fullest_plan() const { return plans[plans.size() > 2 ? 1 : plans.size() - 1]; }
};

struct Totals {
  double tasks = 0, failed_tasks = 0;
  Bytes shuffle_bytes, spill_bytes;  // written by the tasks that succeeded
};

struct Application {
  std::string name, spark_version;
  std::string engine;  // "Photon"; empty for Spark's own
  bool is_local = false;
  Settings settings;
  std::vector<Executor> executors;
  std::map<int, Stage> stages;
  std::map<std::int64_t, Query> queries;
  Totals totals;
  std::vector<std::string> warnings;
};

}  // namespace joinsim::eventlog
