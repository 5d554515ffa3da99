#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/units.h"
#include "plan/node.h"
#include "planner/aqe_note.h"
#include "scenario/assumption.h"
#include "scenario/observed.h"
#include "sim/activity.h"
#include "sim/failure.h"

// What a simulation found. Plain data, for reports and advice.
namespace joinsim::sim {

struct StageResult {
  int id = 0;
  std::string name;                 // "scan orders", "SortMergeJoin 1"
  std::vector<std::string> tables;  // sorted: every table that its rows derive from
  std::vector<int> parents;
  Seconds start, end;
  double tasks = 0;  // that succeeded
  Seconds median_task, longest_task;
  double input_rows = 0, output_rows = 0;
  Bytes input_bytes, shuffle_read, shuffle_write, spill_disk, spill_memory;
  Bytes peak_task_memory, most_task_spill;  // the second as it was in memory
  TimeByActivity time{};                    // summed over its tasks
  Seconds broadcast_wait;                   // the part of `time` spent loading broadcasts
  std::size_t shuffles_read = 0;
  bool heaviest_key_is_null = false;             // in the shuffle that it writes
  Seconds driver_time;                           // of a broadcast, after `end`: building and publishing it
  std::vector<std::vector<double>> driver_work;  // of those two steps, as in `work`
  Seconds stated_time;                 // the part of `time` that the scenario gave as read_time or time_per_row
  std::vector<double> work;            // the amount of each of the model's kinds of work, summed over its tasks
  std::vector<Bytes> partition_sizes;  // of the shuffle that it writes
  NodePtr root;                        // the Exchange, Broadcast or final node that it computes

  // For holding it to a log.
  std::string label;                  // see stage_label()
  std::vector<std::string> holds;     // see labels_in_stage()
  std::size_t query = 0;              // its place in an application
  std::optional<std::size_t> logged;  // its place among the scenario's logged stages
  std::optional<int> released_by;     // the stage at whose end it was submitted
  std::optional<int> sampled_by;      // the job that it waits for, though it reads nothing of it
  scenario::Modelled modelled;
};

/// An uncorrelated scalar subquery, which runs as a query of its own.
struct SubqueryResult {
  int number = 0;
  Seconds start, end;
  std::vector<int> stages;  // the ids of those that it started
  NodePtr initial_plan, final_plan;
};

/// One slot's time on a task, or on a run of `tasks` tasks back to back.
struct TaskSpan {
  int stage = 0, executor = 0, slot = 0;  // executor -1 is the driver
  Seconds start, end;
  double tasks = 1;
  Activity mostly = Activity::Compute;
  bool speculative = false, failed = false;
};

/// The truth about one node's output.
struct NodeSize {
  double rows = 0;
  Bytes bytes;  // as UnsafeRows
  bool is_shuffled = false;
};

namespace unmodelled {

struct FunctionTime {
  std::string name;
  bool operator==(const FunctionTime&) const = default;
};
/// A join with no equal keys on a function that an extension may have a join of its own for, as spatial ones do.
struct JoinOfExtension {
  int join = 0;
  std::string function;
  bool operator==(const JoinOfExtension&) const = default;
};
struct ShuffleOfRuntimeFilter {
  bool operator==(const ShuffleOfRuntimeFilter&) const = default;
};

}  // namespace unmodelled

using Unmodelled =
    std::variant<unmodelled::FunctionTime, unmodelled::JoinOfExtension, unmodelled::ShuffleOfRuntimeFilter>;

/// One of an application's queries, as it ran among the others.
struct QuerySummary {
  std::string name, description;
  Outcome outcome = Outcome::Ok;
  Seconds start, seconds;
  bool is_critical = false;  // the application's end waits for it
  bool leads = false;        // the application's plans are its
  NodePtr final_plan;
  NodePtr initial_plan;
};

/// What a MERGE, UPDATE or DELETE did.
struct ChangeResult {
  std::shared_ptr<const RowChange> change;
  double changed_rows = 0, inserted_rows = 0;
  double touched_files = 0, table_files = 0;
  Bytes touched_bytes, written_bytes;
  double written_files = 0;
};

struct CacheResult {
  std::string name;
  double rows = 0, reads = 0;
  Bytes size;
  Bytes least_in_memory;  // once joins and other caches had pushed the rest to disk
};

struct Prediction {
  Outcome outcome = Outcome::Ok;
  std::optional<Failure> failure;
  Seconds start;     // on the cluster's clock, as are the times of its stages, tasks and failure
  Seconds seconds;   // from there to the end, or to the failure
  Seconds planning;  // the first part of that, before Spark logs the query's start
  double output_rows = 0, tasks = 0, failed_tasks = 0, max_task_shuffle_rows = 0;
  Bytes shuffle_bytes, spill_bytes, spill_memory_bytes;
  Seconds core_time;  // executor cores held meanwhile, busy or not
  Seconds host_time;  // whole hosts, likewise
  Bytes written_bytes;
  double written_files = 0;
  int peak_executors = 0;

  bool adaptive = false;  // AQE ran the query
  NodePtr initial_plan, final_plan;
  std::map<const Node*, NodeSize> sizes;  // for the nodes of `final_plan`
  std::vector<planner::AqeNote> aqe_notes;
  std::vector<Unmodelled> not_modelled;       // what the query touches and the prediction leaves out
  std::vector<scenario::Assumption> assumed;  // about the data, once the plan was known

  std::vector<StageResult> stages;         // in order of submission
  std::vector<SubqueryResult> subqueries;  // those that started, in that order
  TimeByActivity time{};                   // summed over tasks, with the driver's work on broadcasts
  std::vector<Margin> margins;
  std::vector<TaskSpan> timeline;  // only if asked for

  /// Of an application, whose figures above are totals and whose plans are those of the query that matters most.
  std::vector<QuerySummary> queries;
  bool is_script = false;  // they are the steps of one script
  std::vector<ChangeResult> changes;
  std::vector<CacheResult> caches;

  [[nodiscard]] Seconds logged_seconds() const { return seconds - planning; }
};

}  // namespace joinsim::sim
