#pragma once

#include <vector>

#include "sim/simulate.h"

namespace joinsim::sim {

/// Several queries that ran on one cluster.
struct Played {
  std::vector<Prediction> queries;
  Seconds core_time, host_time;  // to the end of the last, idle or not
  std::vector<CacheResult> caches;
};

/// As simulate_application() describes.
Prediction totals_of(Played played, const std::vector<Submission>& submissions);

}  // namespace joinsim::sim
