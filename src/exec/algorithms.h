#pragma once

#include "exec/keys.h"
#include "exec/matches.h"

// Each algorithm only finds candidate pairs. Join types and conditions are written once, in join.cpp and matches.cpp.
namespace joinsim::exec {

/// One index of the whole build side, which every thread probes: an array for dense keys, or else a hash table.
void broadcast_hash_join(const KeyedRows& probe, const KeyedRows& build, Matches& matches);

/// Partitions both sides by hash, then builds and probes one partition at a time.
void shuffled_hash_join(const KeyedRows& probe, const KeyedRows& build, Matches& matches);

/// Sorts the build side, then sorts runs of the probe side and merges each with it.
void sort_merge_join(const KeyedRows& probe, const KeyedRows& build, Matches& matches);

/// Every pair.
void nested_loop_join(std::size_t build_rows, Matches& matches);

/// The pairs for which build.start <= probe.end and probe.start <= build.end, and a few more that the check removes.
/// One of the two conditions may be missing, and then its columns are null. A point is an interval with equal ends.
struct Intervals {
  const Column* start = nullptr;
  const Column* end = nullptr;
};
void interval_join(Intervals probe, Intervals build, Matches& matches);

}  // namespace joinsim::exec
