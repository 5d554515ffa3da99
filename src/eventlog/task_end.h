#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eventlog/logged_plan.h"
#include "eventlog/measured.h"

namespace joinsim::eventlog {

/// The bytes after a line's end that a parser may read.
inline constexpr std::size_t kLinePadding = 64;

struct TaskEnd {
  struct Update {
    AccumulatorId id = 0;
    Metric metric = Metric::Rows;
    double amount = 0;
  };
  int stage = 0, stage_attempt = 0;
  std::optional<int> partition;  // from Spark 3.3 on
  double task_id = 0;
  bool succeeded = false, writes_shuffle = false;
  std::string executor, host, error;
  MeasuredTask task;
  std::vector<Update> updates;
};

/// Nearly all of a large log is these events, so they are parsed in one pass that builds no tree.
class TaskEndParser {
 public:
  TaskEndParser();
  ~TaskEndParser();

  /// Null if the line is not well formed. The result lasts until the next call.
  const TaskEnd* parse(std::string_view padded_line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace joinsim::eventlog
