#pragma once

#include "exec/keys.h"
#include "exec/matches.h"

// Each algorithm only finds candidate pairs. Join types and conditions are written once, in join.cpp and matches.cpp.
namespace joinsim::exec {

/// Finds a probe side's candidates in a build side that it has indexed. Threads may call it at once.
using Prober = std::function<void(const KeyedRows& probe, Matches& matches)>;

// With `needs_one_candidate`, any one row with a code stands for all of them.

/// One index of the whole build side, which every thread probes: an array for dense keys, or else a hash table.
Prober broadcast_hash_join(const KeyedRows& build, bool needs_one_candidate);

/// Partitions both sides by hash, then builds and probes one partition at a time.
Prober shuffled_hash_join(const KeyedRows& build, bool needs_one_candidate);

/// Sorts the build side, then sorts runs of the probe side and merges each with it.
Prober sort_merge_join(const KeyedRows& build, bool needs_one_candidate);

/// Every pair.
void nested_loop_join(std::size_t build_rows, Matches& matches);

/// The pairs for which build.start <= probe.end and probe.start <= build.end, and a few more that the check removes.
/// One of the two conditions may be missing, and then its columns are null. A point is an interval with equal ends.
struct Intervals {
  const Column* start = nullptr;
  const Column* end = nullptr;
};
using IntervalProber = std::function<void(Intervals probe, Matches& matches)>;
IntervalProber interval_join(Intervals build);

}  // namespace joinsim::exec
