#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "conf/settings.h"
#include "core/units.h"
#include "core/value.h"

// What joinsim had to guess about a scenario, and what looks like a mistake in one.
namespace joinsim::scenario {

struct ColumnName {
  std::string table, column;
  bool operator==(const ColumnName&) const = default;
};

inline std::string dotted(const ColumnName& name) { return name.table + "." + name.column; }

namespace guess {

// The cluster.

struct NearestRelease {
  std::string typed;
  SparkVersion nearest;
  bool is_before_aqe = false;
};
struct Heap {
  bool of_driver = false;
  Bytes size;
};
struct LocalCores {
  int cores = 0;
};
struct ExecutorCores {
  int cores = 0;
};
struct Executors {
  int count = 0;
};
struct Speed {
  enum class Of { Network, Disk, Reading, Writing };
  Of of;
  Rate rate;
};
struct DiskSpace {
  Bytes size;
};
struct ObjectStore {};
struct DirectCommit {};
struct ExecutorStartup {
  Seconds time;
};

// The tables.

struct Rows {
  std::string table;
  double rows = 0;
};
struct Size {
  std::string table;
  Bytes size;
};
struct Files {
  std::string table;
  double files = 0;
};
struct MoreColumns {
  std::string table;
  double count = 0, width = 0;
};
/// Columns that the query does not name.
struct Format {
  std::string table, format;
};
struct OneConnection {
  std::string table;
};
/// Of the source of a MERGE.
struct ColumnsOfTarget {
  std::string table, target;
};
struct MergeKey {
  std::string table, target;
};
struct OrdinaryColumns {
  std::string table;
  std::vector<std::string> columns;
};

// The keys of joins.

struct UniqueKey {
  ColumnName column;
  std::optional<double> room;  // how many values its type has, if those are too few
};
struct ForeignKey {
  ColumnName column, parent;
  bool is_even = true;
};
struct CompositeKey {
  std::string table;
  std::vector<std::string> columns;
  std::string parent;
};

// The values of other columns.

struct EvenFlag {
  ColumnName column;
};
struct Range {
  ColumnName column;
  DataType type;
  double min = 0, max = 0;
  bool fits_constants = false;  // it was chosen to hold those that the query tests
};
struct Texts {
  ColumnName column;
  double distinct = 0;
  int width = 0;
};
/// Each text that the query tests the column for has `share` of the rows.
struct TestedTexts {
  ColumnName column;
  std::vector<std::string> texts;
  double share = 0;
};

/// A column with a value for each row, or for nearly each.
struct Identifier {
  ColumnName column;
  bool has_repeats = false;
};
/// A measured column that is no key, and is taken to get more values as its table gets more rows.
struct GrowingColumn {
  ColumnName column;
  double distinct = 0;
};
struct Today {
  std::int64_t day = 0;
  std::optional<ColumnName> last_in;
};

// What only the query's plan brings up.

struct FilterShare {
  std::string condition;  // as a key of `filters`
  double share = 0;
  bool operator==(const FilterShare&) const = default;
};
struct HotKeyPartner {
  std::string key;
  int join = 0;
  bool is_found = false;
  double chance = 0;  // that it is so
  bool operator==(const HotKeyPartner&) const = default;
};

/// Computed keys whose values cannot be compared: the side with fewer values has them in common with the other.
struct KeysMeet {
  int join = 0;
  bool operator==(const KeysMeet&) const = default;
};
/// A function of text that was only guessed.
struct KeepsValuesApart {
  std::string expression;
  bool operator==(const KeepsValuesApart&) const = default;
};
struct ListLength {
  std::string list;  // a column, or a call
  double length = 0;
  bool operator==(const ListLength&) const = default;
};

}  // namespace guess

using Guess =
    std::variant<guess::NearestRelease, guess::Heap, guess::LocalCores, guess::ExecutorCores, guess::Executors,
                 guess::Speed, guess::DiskSpace, guess::ObjectStore, guess::DirectCommit, guess::ExecutorStartup,
                 guess::Rows, guess::Size, guess::Files, guess::MoreColumns, guess::OrdinaryColumns, guess::Format,
                 guess::OneConnection, guess::ColumnsOfTarget, guess::MergeKey, guess::UniqueKey, guess::ForeignKey,
                 guess::CompositeKey, guess::EvenFlag, guess::Range, guess::Texts, guess::TestedTexts,
                 guess::Identifier, guess::GrowingColumn, guess::Today, guess::FilterShare, guess::HotKeyPartner,
                 guess::KeysMeet, guess::KeepsValuesApart, guess::ListLength>;

/// Something left out that touches the answer.
struct Assumption {
  std::string key;  // what overrides it: a --set path, or a --conf key
  Guess guess;
};

namespace warning {

struct UnknownSetting {
  std::string key;
  std::optional<std::string> meant;
};
struct SettingOfOtherRelease {
  std::string key;
  SparkVersion version;
};
struct RandomTextKey {
  ColumnName column;
};

}  // namespace warning

/// A likely mistake.
using Warning = std::variant<warning::UnknownSetting, warning::SettingOfOtherRelease, warning::RandomTextKey>;

}  // namespace joinsim::scenario
