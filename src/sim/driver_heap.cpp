#include "sim/driver_heap.h"

#include <algorithm>
#include <cmath>

namespace joinsim::sim {

Bytes DriverHeap::hold(Bytes more) {
  held_ += more;
  cluster_.driver.held += more;
  return in_use();
}

void DriverHeap::expect(Bytes more) {
  constexpr double kSlight = 0.05;
  if (more < limit() * kSlight) return;
  const Bytes needed = in_use() + more;
  env_.note_margin(
      {Resource::DriverHeap, needed.value, limit().value, spark::kDriverMemory.name(), setting_above(needed)});
}

/// It has a byte for each block, or else only a list of the empty ones. The sizes are in tests/recordings/limits.jsonl.
Bytes map_status_size(int partitions, double rows, const Conf& conf) {
  if (partitions <= conf.get(spark::kPartitionsToHighlyCompress)) return Bytes(120 + partitions);
  const double empty = partitions * std::exp(-rows / partitions);
  return Bytes(310 + 2 * std::min(empty, partitions - empty));
}

}  // namespace joinsim::sim
