#pragma once

#include <array>
#include <vector>

namespace joinsim::eventlog {

/// Rows of one side of a join beyond what an even spread of keys would put in some partitions.
struct HotSpot {
  int first_partition = 0, last_partition = 0;  // it lies in one of these
  double share = 0;                             // of all the side's rows
  bool matches = true;                          // the other side has its key
};

/// The rows that each task read from the left and the right side.
using TaskRows = std::array<std::vector<double>, 2>;

/// The largest hot spots of each side. AQE may have given a task several partitions, or, with `was_split`, a part of
/// one.
std::array<std::vector<HotSpot>, 2> hot_spots(TaskRows rows, int partitions, bool was_split);

}  // namespace joinsim::eventlog
