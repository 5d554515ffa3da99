#pragma once

#include <string>
#include <vector>

#include "core/units.h"

// What Spark measured while it ran one query. Every moment counts from the query's start.
namespace joinsim::eventlog {

struct MeasuredTask {
  int index = 0;     // in its stage
  int executor = 0;  // from 0, in the order in which the log meets them
  Seconds launch, finish;
  Seconds run_time, cpu_time;  // both with the task's deserialisation
  Seconds gc_time, fetch_wait, shuffle_write_time;
  double input_rows = 0, shuffle_read_rows = 0, shuffle_write_rows = 0, output_rows = 0;  // input and output are tables
  Bytes input_bytes, shuffle_read, shuffle_write, output_bytes;
  Bytes remote_read;  // the part of shuffle_read that crossed the network
  double local_blocks = 0, remote_blocks = 0;
  Bytes spill_disk, spill_memory, peak_memory, result_size;
  bool is_cold = false;  // among the first that its JVM ran, so slowed by class loading and compilation
};

/// A time in the scenario that stands for work which is not modelled.
struct StatedTime {
  std::string key;   // "tables.rdd.read_time"
  double times = 1;  // that its stage spends it
  bool is_python = false;
};

struct MeasuredStage {
  std::string name;
  Seconds submitted, ready, first_launch, end;  // see SlotUse for the second
  int planned_tasks = 0;                        // more than tasks.size() if the stage did not finish
  std::vector<MeasuredTask> tasks;              // those that succeeded, by index
  std::vector<StatedTime> stated;
  Seconds build, publish;  // of its broadcast, on the driver

  [[nodiscard]] bool is_finished() const { return !tasks.empty() && std::ssize(tasks) >= planned_tasks; }
};

}  // namespace joinsim::eventlog
