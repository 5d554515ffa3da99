#pragma once

#include <cstddef>
#include <variant>

#include "core/units.h"
#include "plan/join_choice.h"

// What AQE did to a running query, and why it did not do more.
namespace joinsim::planner {
namespace aqe {

struct PartitionsMerged {
  std::size_t before = 0, after = 0;
  Bytes target;
};

struct SkewSplit {
  int join = 0, partitions = 0;
  std::size_t tasks = 0;
};

/// One side's largest partition stands out, and stays whole.
struct SkewLeftWhole {
  struct WrongSide {
    JoinType type;
  };
  struct UnderThreshold {
    Bytes threshold;
  };
  struct OnePiece {};

  int join = 0;
  Side side;
  Bytes largest, median;
  std::variant<WrongSide, UnderThreshold, OnePiece> why;
};

/// A later operator needs the partitioning that a split would lose.
struct SplitNeedsShuffle {
  int join = 0;
};

/// Spark would split the join into more tasks than joinsim follows.
struct SplitTooFine {
  int join = 0;
  double most_tasks = 0;
};

struct JoinRemoved {
  int join = 0;
};

struct JoinChanged {
  int join = 0;
  JoinAlgorithm before;
  Reason now;
};

}  // namespace aqe

using AqeNote = std::variant<aqe::PartitionsMerged, aqe::SkewSplit, aqe::SkewLeftWhole, aqe::SplitNeedsShuffle,
                             aqe::SplitTooFine, aqe::JoinRemoved, aqe::JoinChanged>;

}  // namespace joinsim::planner
