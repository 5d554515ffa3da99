#pragma once

#include <optional>

#include "scenario/scenario.h"

namespace joinsim::scenario {

/// What a scenario says of its hosts.
struct HostShape {
  std::optional<int> hosts, executors_per_host, vcpus;
  std::optional<Bytes> memory;
};

/// Spark's own master gives an executor all of a worker's cores, and an application all the workers, unless told
/// otherwise. This writes what that comes to into the conf.
void share_out_workers(const HostShape& shape, Scenario& scenario);

/// Puts the executors on hosts, and leaves the rest of the memory to the page cache. Returns the memory of one host.
/// Throws an InputError if they do not fit.
Bytes place_executors(const HostShape& shape, Scenario& scenario);

}  // namespace joinsim::scenario
