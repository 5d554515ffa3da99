#pragma once

#include "sim/cluster.h"
#include "sim/environment.h"

namespace joinsim::sim {

/// Finding a query's files, which the driver does while it first plans (InMemoryFileIndex).
struct Listing {
  Seconds time;
  double files = 0;
  Bytes heap;  // that the driver keeps for them
};

Listing list_files(const NodePtr& plan, Environment& environment, const Cluster& cluster);

}  // namespace joinsim::sim
