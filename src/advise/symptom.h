#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/expression.h"
#include "planner/aqe_note.h"
#include "rephrase/recipe.h"
#include "sim/activity.h"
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
  Bytes unpacked;  // what one task would need, not to spill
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

/// The query asks for work that its result does not need.
struct NeedlessWork {
  rephrase::Recipe recipe;
};

struct SmallFiles {
  std::string table;  // empty for those that the query writes
  double files = 0;
  Bytes each;
};

/// A change to a table copies far more rows than it changes.
struct RewritesFiles {
  std::string table;
  double changed_rows = 0, files = 0;
  Bytes size;
};

/// The rows that change lie in many more files than they would fill.
struct ScatteredRows {
  std::string table;
  double changed_rows = 0, files = 0, table_files = 0;
};

/// Nothing in a MERGE's ON lets Spark skip files of its table.
struct SearchesWholeTable {
  std::string table, column;  // by which it could
};

/// Both sides of a join are Iceberg tables with partitions.
struct ShufflesPartitions {
  int join = 0;
};

struct FewConnections {
  std::string table;
  double connections = 0, slots = 0;
};

/// One stage takes much of the job's time.
struct SlowStage {
  /// What the rows of one task were brought together for.
  enum class Need { Window, Aggregate, Join, Sort, Write, Other };

  /// The rows of one value, or of a few, cannot be shared among tasks.
  struct HeavyKeys {
    Need need = Need::Other;
    Exprs keys;  // none if all rows go to one task
    bool of_nulls = false;
    double busy_slots = 0, slots = 0;
    Seconds longest;
  };
  struct FewTasks {
    std::vector<std::string> tables;  // whose files make the tasks; none if a shuffle does
    double tasks = 0, slots = 0;
  };
  struct SlowTasks {
    Seconds longest, median;
  };
  /// A join's keys bring together far more pairs than the rest of its condition keeps.
  struct WeakKeys {
    int join = 0;
    ExprPtr rest;
  };
  struct DriverBuilds {
    Seconds takes;
  };
  struct Busy {
    sim::Activity mostly = sim::Activity::Scan;
    double share = 0;  // of its tasks' time
    double rows = 0;
  };
  using Cause = std::variant<HeavyKeys, FewTasks, SlowTasks, WeakKeys, DriverBuilds, Busy>;

  int stage = 0;
  std::string name;
  double share = 0;  // of the job's time
  Cause cause;
};

}  // namespace symptom

using Symptom = std::variant<
    symptom::LittleHeadroom, symptom::LimitPassed, symptom::SideDoesNotFit, IgnoredHint, symptom::WrongEstimate,
    symptom::MissedBroadcast, symptom::Skew, symptom::Multiplies, symptom::MultipliesInTurn, symptom::LossyKeyCast,
    symptom::NoEquality, symptom::ShufflesStoredTables, symptom::Spill, symptom::SmallPartitions, symptom::LateFilter,
    symptom::LateSelectiveJoin, symptom::NeedlessWork, symptom::SmallFiles, symptom::SlowStage, symptom::RewritesFiles,
    symptom::ScatteredRows, symptom::SearchesWholeTable, symptom::ShufflesPartitions, symptom::FewConnections>;

}  // namespace joinsim::advise
