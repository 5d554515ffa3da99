#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/application.h"

// What a real application's joins did. Plain data, for reports.
namespace joinsim::eventlog {

struct InspectedSide {
  std::string sources;  // "orders, customers"
  std::optional<double> rows;
  std::optional<Bytes> size;  // as shuffled rows before compression, or as the broadcast relation
};

struct InspectedJoin {
  std::string type, initial, final;  // `final` is empty if AQE removed it
  bool was_split = false;
  InspectedSide left, right;
  std::optional<double> rows;
  // Of the stage that ran it.
  std::vector<Bytes> task_reads;  // shuffle bytes, by task
  Seconds median_task, longest_task;
  Bytes spill;
};

struct InspectedQuery {
  std::int64_t id = 0;
  std::string description;
  Seconds elapsed;
  std::string outcome;  // as `run` names them, or "failed" or "unfinished"
  std::string error;
  double tasks = 0;
  Bytes shuffle_bytes, spill_bytes;
  std::vector<InspectedJoin> joins;  // children first
};

struct Inspection {
  std::string name, spark_version;
  Totals totals;
  std::map<std::string, int> joins;     // by operator, over each query's last plan
  std::vector<InspectedQuery> queries;  // longest first
  std::vector<std::string> warnings;
};

Inspection inspect(const Application& application);

/// How the query ended, as in InspectedQuery.
std::string outcome_of(const Query& query);

/// The query with that id, or else the longest one with a join, or else the longest that ran a task.
/// Throws an InputError if there is none.
const Query& chosen_query(const Application& application, std::optional<std::int64_t> id);

/// The log's own warnings, and one for an engine that does not follow Spark's rules.
std::vector<std::string> warnings_of(const Application& application);

}  // namespace joinsim::eventlog
