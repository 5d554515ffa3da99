#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/expression.h"
#include "planner/aqe_note.h"
#include "sim/failure.h"

// What can be wrong with a run, with the numbers that show it.
namespace joinsim::advise {
namespace symptom {

struct LittleHeadroom {
  sim::Margin margin;
};

struct LimitPassed {
  sim::Margin margin;
};

struct SideDoesNotFit {};

struct WrongEstimate {
  std::string table;
  std::optional<Bytes> believed;  // none if Spark knows no size
  Bytes actual;
};

struct MissedBroadcast {
  int join = 0;
  Bytes large, small;
  std::vector<std::string> small_tables;
};

/// One task of a join dwarfs the rest.
struct Skew {
  struct HandlingOff {};
  struct SizesAveraged {};
  struct NotTwoShuffles {};
  using WhyUnsplit = std::variant<HandlingOff, planner::aqe::SkewLeftWhole, planner::aqe::SplitNeedsShuffle,
                                  SizesAveraged, NotTwoShuffles>;
  struct TaskTimes {
    Seconds longest, median;
  };

  int join = 0;
  bool of_nulls = false;
  std::optional<double> input_ratio;  // its partition over the others; none if only its output stands out
  std::optional<TaskTimes> times;     // if the job succeeds
  std::optional<WhyUnsplit> unsplit;  // if AQE might have split it
};

struct Multiplies {
  int join = 0;
  double left = 0, right = 0, output = 0;  // rows
};

/// Joins that each add a little, and together far more.
struct MultipliesInTurn {
  int join = 0;                    // the last
  double largest = 0, output = 0;  // rows: of any table beneath it, and its own
};

/// Its keys are compared as floating-point numbers, in which some that differ are equal.
struct LossyKeyCast {
  int join = 0;
  ExprPtr left, right;  // as they are before any cast
  DataType compared_as;
};

struct NoEquality {
  int join = 0;
  double pairs = 0;
};

struct ShufflesStoredTables {
  int join = 0;
  Bytes shuffled;
};

struct Spill {
  int stage = 0;
  double tasks = 0;
  Bytes spilled, read_by_each, memory;
};

struct SmallPartitions {
  int stage = 0;
  double tasks = 0;
  Bytes read_by_each;
};

struct LateFilter {
  ExprPtr condition;
  int join = 0;
  double dropped = 0;  // share
  bool is_deterministic = true;
};

struct LateSelectiveJoin {
  int join = 0;
  double kept = 0;  // share
};

}  // namespace symptom

using Symptom =
    std::variant<symptom::LittleHeadroom, symptom::LimitPassed, symptom::SideDoesNotFit, IgnoredHint,
                 symptom::WrongEstimate, symptom::MissedBroadcast, symptom::Skew, symptom::Multiplies,
                 symptom::MultipliesInTurn, symptom::LossyKeyCast, symptom::NoEquality, symptom::ShufflesStoredTables,
                 symptom::Spill, symptom::SmallPartitions, symptom::LateFilter, symptom::LateSelectiveJoin>;

}  // namespace joinsim::advise
