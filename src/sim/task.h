#pragma once

#include <optional>
#include <vector>

#include "model/counts.h"
#include "sim/hosts.h"
#include "sim/memory.h"
#include "sim/prediction.h"

namespace joinsim::sim {

/// Tasks that do the same work. A stage is a list of these, so that a million like tasks cost no more than one.
using TaskCounts = std::vector<double>;

/// What a task reads of one shuffle.
struct Fetch {
  const Placement* from = nullptr;
  Bytes bytes, block;
  double least_local = 0;         // the share that it is sure to find on its own host
  Seconds streaming_cpu;          // work that can go on as blocks arrive
  Seconds later_cpu;              // work that follows, and overlaps the next fetch's first requests
  bool waits_for_window = false;  // none of that can start until the first requests have all arrived
};

/// An allocation that was refused.
struct Shortage {
  TaskNeed need;
  const char* log_text = "";
  Bytes needed, available;
  bool ends_executor = false;  // the JVM ran out, and not only Spark's account of it
  Seconds not_before;          // from the attempt's start
};

/// All that one task needs of the cluster.
struct TaskDemand {
  TimeByActivity cpu{};
  Seconds elsewhere;   // spent waiting on a source or a function that was given a time
  Seconds logged;      // what it takes in all, where a log says so
  Seconds store_wait;  // for requests to the place where tables live, and for one stream's bytes
  std::vector<Fetch> fetches;
  Bytes storage_read, storage_write, shuffle_write, spill_disk, spill_memory, result;
  Bytes cache_read, cache_write;  // of blocks on its own disk
  Bytes cache_beside;             // all of that cache on that disk, which the page cache may hold
  double input_rows = 0, shuffle_rows = 0;
  Bytes peak_memory;     // of execution memory
  Bytes unspillable;     // the most that it needed at once for a hash table
  Bytes untracked_heap;  // that Spark's accounting does not see
  Bytes lone_heap;       // the part of that which no other task of its stage needs
  std::optional<Shortage> shortage;

  /// Adds `times` runs of another task. With `alike`, it reads the same shuffles as this one.
  void add(const TaskDemand& other, double times, bool alike);
  void clear();
};

}  // namespace joinsim::sim
