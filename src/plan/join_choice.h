#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/units.h"
#include "plan/expression.h"

// The ways to run a join, and why Spark took one and not another.
namespace joinsim {

enum class JoinType { Inner, LeftOuter, RightOuter, FullOuter, LeftSemi, LeftAnti, Existence };
enum class JoinAlgorithm { BroadcastHash, SortMerge, ShuffledHash, BroadcastNestedLoop, Cartesian };
enum class Side { Left, Right };

/// Spark multiplies the sizes of joined tables without bound. This is exact to 2^64 and reaches 2^16383.
using Magnitude = long double;

/// What a rule of join selection saw.
namespace reason {

struct SingleJoin {};
struct DefaultWithKeys {};
struct NoEquality {};
struct NoSideIsSmall {};
struct OnlyInnerJoins {};
struct LastResort {};
struct BroadcastStarted {};
struct NotInOneColumn {};
struct PrefersMerge {};
struct Outranked {};

struct Hinted {
  Strategy hint;
  std::optional<Side> side;  // if the hint names one to build
};

struct CannotBuild {
  JoinType type;
  std::optional<Side> side;  // none for both
};

struct AgainstThreshold {
  Side side;
  Magnitude size = 0;
  Bytes threshold;
  bool is_measured = false, is_within = false;
};

/// AQE found most of this side's shuffle partitions empty.
struct MostlyEmpty {
  Side side;
};

/// The left side is the table of a MERGE that must find any row with two matches.
struct MergeTarget {};

struct NoSideToBroadcast {
  std::vector<std::variant<CannotBuild, AgainstThreshold, MostlyEmpty, MergeTarget>> obstacles;
};

/// AQE found each of this side's partitions small enough to hash.
struct SmallPartitions {
  Side side;
};

struct AgainstHashLimits {
  std::optional<Side> passing;
  Magnitude limit = 0;
  double times_smaller = 0;
};

}  // namespace reason

/// Why one rule of join selection did or did not fire.
struct Reason {
  using Why = std::variant<reason::SingleJoin, reason::DefaultWithKeys, reason::NoEquality, reason::NoSideIsSmall,
                           reason::OnlyInnerJoins, reason::LastResort, reason::BroadcastStarted, reason::NotInOneColumn,
                           reason::PrefersMerge, reason::Hinted, reason::AgainstThreshold, reason::NoSideToBroadcast,
                           reason::SmallPartitions, reason::AgainstHashLimits>;
  JoinAlgorithm algorithm;
  bool chosen = false;
  Why why;
};

struct IgnoredHint {
  using Why = std::variant<reason::Outranked, reason::NotInOneColumn, reason::OnlyInnerJoins, reason::NoEquality,
                           reason::CannotBuild, reason::SingleJoin>;
  int join = 0;
  Strategy hint;
  Why why;
};

}  // namespace joinsim
