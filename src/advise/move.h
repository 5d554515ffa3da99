#pragma once

#include <compare>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "conf/settings.h"
#include "plan/join_choice.h"
#include "rephrase/recipe.h"
#include "sim/failure.h"

// The changes that advice can make.
namespace joinsim::advise {

/// A --conf or --set key, and its value.
using Edit = std::pair<std::string, std::string>;

/// What a setting is changed for.
enum class Purpose {
  FitPartitions,
  ChooseBroadcasts,
  CopySlowTasks,
  SkipSorts,
  Adapt,
  ShareHeapWithTasks,
  BroadcastOnceMeasured,
  SizeMergedPartitions,
  HashSmallPartitions
};

/// What keeps AQE from splitting a skewed partition, where a setting can lift it.
enum class SplitBarrier { HandlingOff, NeedsShuffle, SizesAveraged, UnderThreshold };

namespace rewrite {

struct Salt {
  int ways = 0;
  bool hot_keys_only = false;
};
struct SpreadNulls {};
struct SplitOffNulls {};
struct BroadcastHotKeys {};
struct Bins {
  double width = 0;
};

}  // namespace rewrite

namespace moves {

struct Set {
  const Setting* setting = nullptr;
  std::string value;
  Purpose purpose;
};

/// Sets the margin's setting to its safe value.
struct RaiseLimit {
  sim::Margin margin;
};

struct LetAqeSplit {
  SplitBarrier lifts;
  std::vector<Edit> settings;
};

struct HintJoin {
  int join = 0;
  Strategy strategy;
  Side side;
  std::vector<std::string> tables;  // that the side reads
  std::string target;               // the table or alias that the hint names
  std::string site;                 // tells the join from others, in whatever order they are written
  std::vector<std::string> other_tables;
  bool is_in_plan = false;  // there is no SQL to write it into
};

struct RewriteJoin {
  int join = 0;
  std::variant<rewrite::Salt, rewrite::SpreadNulls, rewrite::SplitOffNulls, rewrite::BroadcastHotKeys, rewrite::Bins>
      how;
};

struct ReorderJoins {
  std::string query;
};

struct Rephrase {
  rephrase::Recipe recipe;
};

struct Resize {
  std::string instance;  // empty if the hosts' type stays as it is
  int hosts = 0;         // 0 if there are simply as many as the executors need
  int executors = 0, cores = 0;
  Bytes heap;
  const Setting* counted_by = nullptr;  // the setting that says how many executors there are
};

struct DropForcedStrategy {};

struct Bucket {
  struct Table {
    std::string name;
    std::vector<std::string> keys;
  };
  int join = 0;
  std::vector<Table> tables;
  double buckets = 0;
};

struct CompactFiles {
  std::string table;
  double files = 0;  // afterwards
  std::string statement;
};

struct RefreshStatistics {
  std::string table;
};

/// Lets Iceberg tables that are partitioned alike join partition by partition.
struct JoinPartitions {
  std::vector<Edit> settings;
};

/// Adds the values that a MERGE's source has of a column to its ON.
struct BoundMerge {
  std::string table, column;
  bool is_implied = false;  // ON already equates the column with the source's
};

struct ClusterTable {
  std::string table, format, column;
};

struct MergeOnRead {
  std::string table, format;
};

/// Reads a JDBC source in stretches of a column.
struct DivideSource {
  std::string table, column;
  int connections = 0;
};

}  // namespace moves

using Move = std::variant<moves::Set, moves::RaiseLimit, moves::LetAqeSplit, moves::HintJoin, moves::RewriteJoin,
                          moves::ReorderJoins, moves::Rephrase, moves::Resize, moves::CompactFiles,
                          moves::DropForcedStrategy, moves::Bucket, moves::RefreshStatistics, moves::JoinPartitions,
                          moves::BoundMerge, moves::ClusterTable, moves::MergeOnRead, moves::DivideSource>;
using Moves = std::vector<Move>;

/// Moves on the same dial replace each other.
struct Dial {
  enum class Kind { Setting, SkewHandling, Hint, Rewrite, Order, Phrase, Cluster, Strategy, Table };
  Kind kind;
  std::string of;  // which setting, join or table

  bool operator==(const Dial&) const = default;
};

/// What it takes to make a move.
struct Effect {
  enum class Reach {
    Session,
    Restart,
    Query,
    Table,
    Input
  };  // a runtime setting, a start-up one, new SQL, work on a table, or bounds that each run takes from its input
  Dial dial;
  Reach reach;
  std::vector<Edit> settings, scenario_keys;  // for --conf, and for --set
  std::vector<std::string> statements;        // SQL to run first
};
Effect effect_of(const Move& move);

}  // namespace joinsim::advise
