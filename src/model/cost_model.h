#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/units.h"
#include "model/work.h"

namespace joinsim::model {

/// Sizes that logs do not show. A fit hands them on unchanged.
struct Machine {
  Bytes near_cache, far_cache;  // that one task has to itself
  Bytes idle_heap;              // held by a JVM that runs Spark and no query
  Bytes idle_native;            // the same, outside the heap
  Bytes python_worker;
  Bytes listed_file;  // of the driver's heap

  /// Each collection traces what is live to win back what is free, so its cost follows this ratio.
  [[nodiscard]] double heap_pressure(Bytes heap) const {
    return idle_heap / std::max(heap - idle_heap, idle_heap + Bytes(1));
  }
};

/// What carries the costs over to other machines, and to many of them.
struct Scaling {
  double speed = 0;          // of the costs' own processor, as in models/processors.csv; 0 if that is unknown
  double speed_gain = 0;     // a processor that is x times as fast runs Spark x to this power times as fast
  double second_thread = 0;  // what a core gains by running two threads
  // The scale of the logistic noise in the logarithm of a task's time: of any task, and on top for one of a second.
  double task_spread = 0, brief_spread = 0;
  double dirty_share = 0;  // of the page cache, that written files may fill before their writers wait
  double far_blocks = 0;   // the share of HDFS blocks with no copy on any executor's host, in a shared cluster
  // The factors within which predictions stayed, for clusters that the fit did not see.
  double named_range = 1, unnamed_range = 1;
};

/// Seconds per unit of each kind of work, on one kind of machine.
struct CostModel {
  static constexpr int kFormatVersion = 1;

  Work costs;
  Machine machine;
  Scaling scaling;
  std::string fitted_on;     // in words
  double error = 0;          // mean relative error of runtimes on queries left out of the fit
  double largest_rows = 0;   // the most rows that a fitted query read
  bool is_built_in = false;  // so not fitted on the user's own cluster

  /// With the costs of a processor of that speed. A model that does not know its own stays as it is.
  [[nodiscard]] CostModel at_speed(double speed) const;

  static const CostModel& built_in();
  /// Throws an InputError without the file's name.
  static CostModel parse(std::string_view json);
  [[nodiscard]] std::string to_json() const;
};

}  // namespace joinsim::model
