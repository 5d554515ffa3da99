#pragma once

#include "exec/matches.h"

namespace joinsim::exec {

/// One side of a join, with the columns to output, and whether its unmatched rows come out too.
struct OutputSide {
  Relation relation;
  bool is_preserved = false;
};

/// A flag for each build row that is in a pair.
Array<Flag> matched_build_rows(Matches& matches, std::size_t build_rows);

/// First partners in the probe side's order, then further pairs, then unmatched build rows.
Relation joined_rows(OutputSide probe, OutputSide build, Matches& matches);

}  // namespace joinsim::exec
