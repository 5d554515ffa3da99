#pragma once

#include "sim/cluster.h"
#include "sim/environment.h"

namespace joinsim::sim {

/// One query's part of the driver's heap.
class DriverHeap {
 public:
  DriverHeap(Cluster& cluster, Environment& environment) : cluster_(cluster), env_(environment) {}

  [[nodiscard]] Bytes limit() const { return env_.conf.get(spark::kDriverMemory); }
  /// By all queries, and by an idle JVM.
  [[nodiscard]] Bytes in_use() const { return cluster_.model.machine.idle_heap + cluster_.driver.held; }

  /// Takes this much more, and returns all that is in use then.
  Bytes hold(Bytes more);
  /// Gives back the query's part, once it has ended.
  void free() { hold(Bytes() - held_); }

  /// Notes how near the heap comes to its limit, if this much more is worth a mention.
  void expect(Bytes more);

 private:
  Cluster& cluster_;
  Environment& env_;
  Bytes held_;
};

/// What the driver keeps for each task that has written so many rows to a shuffle (MapStatus).
Bytes map_status_size(int partitions, double rows, const Conf& conf);

}  // namespace joinsim::sim
