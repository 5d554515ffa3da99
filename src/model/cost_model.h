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

  /// Each collection traces what is live to win back what is free, so its cost follows this ratio.
  [[nodiscard]] double heap_pressure(Bytes heap) const {
    return idle_heap / std::max(heap - idle_heap, idle_heap + Bytes(1));
  }
};

/// Seconds per unit of each kind of work, on one kind of machine.
struct CostModel {
  static constexpr int kFormatVersion = 1;

  Work costs;
  Machine machine;
  std::string fitted_on;     // in words
  double error = 0;          // mean relative error of runtimes on queries left out of the fit
  double largest_rows = 0;   // the most rows that a fitted query read
  bool is_built_in = false;  // so not fitted on the user's own cluster

  static const CostModel& built_in();
  /// Throws an InputError without the file's name.
  static CostModel parse(std::string_view json);
  [[nodiscard]] std::string to_json() const;
};

}  // namespace joinsim::model
