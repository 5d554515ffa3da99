#pragma once

#include <cmath>
#include <string>

#include "planner/stage_statistics.h"
#include "sim/step.h"

namespace joinsim::sim {

/// A broadcast relation: its sizes, what it costs to make and to load, and the limits that it meets
/// (BroadcastExchangeExec).
struct BroadcastOutput {
  BroadcastOutput(Environment& environment, const NodePtr& broadcast, Bytes collected_size);

  std::vector<std::string> tables;
  bool is_hashed = false, has_null_key = false;
  double rows = 0, counted_rows = 0;  // collected, NULL keys too
  TableContents contents;
  TableMemory table;
  Bytes collected;  // compressed rows sent to the driver
  Bytes relation;   // as Spark reports it
  Bytes pieces;     // serialised and compressed, as sent to executors
  Bytes on_executor;
  Bytes driver_peak;  // of heap, besides what is there already
  model::Work build_work, publish_work;

  void count_load(model::Meter& meter) const;
  [[nodiscard]] planner::StageStatistics statistics() const { return {counted_rows, relation, has_null_key}; }
};

}  // namespace joinsim::sim
