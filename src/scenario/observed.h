#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/units.h"

// What a real run measured. docs/event-logs.md describes each key.
namespace joinsim::scenario {

/// Figures that belong to a node ("join 1", "scan 2") or to one of its inputs ("join 1 left", "aggregate 1 input").
struct Observation {
  std::optional<double> rows;
  std::optional<Bytes> bytes;          // of those rows, uncompressed
  std::optional<Bytes> shuffle_bytes;  // exchange: of those rows, compressed
  std::optional<double> input_rows;    // node: rows of its largest input then; `rows` grows in step with that input
  std::vector<double> partitions;      // exchange: each partition's share of the rows

  // Only in a printed plan.
  double of_size = 1, of_files = 1;  // scan: the share of its table that it read
  double kept_by_pruning = 1;        // scan: the share of its bytes that these joins' keys left it
  std::vector<int> pruned_by;
  double tasks = 1;   // partial aggregate: that shared its input
  double belief = 1;  // side of a join: what Spark believed of its size, over what joinsim expects it to

  bool operator==(const Observation&) const = default;
};

/// Tasks that ran one after another in their stage's order, and took equally long.
struct LoggedTasks {
  double count = 1;
  Seconds each;
};

/// What the cost model made of a stage under the logged settings. A what-if is reckoned against it.
struct Modelled {
  Seconds time, longest, build;
  double tasks = 0, rows = 0;
  std::map<std::string, double> shares;  // of `time`, by activity
};

struct LoggedStage {
  std::string name;                // see stage_label()
  std::vector<std::string> holds;  // the labels of its scans, joins and aggregates
  double rows = 0;                 // that it wrote to its shuffle
  std::optional<Bytes> bytes, shuffle_bytes;
  std::vector<double> hot_keys;  // each one's share of those rows

  std::vector<LoggedTasks> tasks;  // none if it did not finish
  bool is_skipped = false;         // an earlier query left its output
  Seconds pause;                   // of the driver, before its first task
  Seconds build;                   // of its broadcast, on the driver
  double own_share = 1;            // of its tasks' time. The rest is waiting for links and disks, which is simulated
  double slot_share = 1;           // of the slots that it used, where the others stood idle
  double pace = 1;                 // its usual tasks' time over the model's
  double room = 1;                 // the memory that it turned out to have, over the model's
  double spill = 1;                // its spill over the model's
  double reported = 1;             // its blocks' sizes as Spark rounded them, over the usual rounding
  std::optional<Modelled> modelled;

  [[nodiscard]] Seconds task_time() const;
};

struct LoggedRun {
  std::vector<LoggedStage> stages;
  std::optional<Seconds> start;  // the driver's pause before the first stage. Without it, only sizes are known
  Seconds end;                   // and after the last

  /// The first stage of that name, or null.
  [[nodiscard]] const LoggedStage* find(const std::string& name) const;
};

class Field;
struct Scenario;

void read_observed(const Field& observed, Scenario& scenario);

/// "120 95 40x101": milliseconds for each task, or for so many.
std::string tasks_text(const std::vector<LoggedTasks>& tasks);

}  // namespace joinsim::scenario
