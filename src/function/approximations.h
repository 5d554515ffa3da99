#pragma once

#include "function/function.h"

// The evaluators of approximate aggregates.
namespace joinsim::entries {

/// HyperLogLog++ on Spark's own hashes, so it errs as Spark does.
Value approximate_count(const Invocation& call);

/// The exact answer, which is also Spark's while a group has fewer than half as many values as its accuracy.
Value approximate_percentiles(const Invocation& call);

}  // namespace joinsim::entries
