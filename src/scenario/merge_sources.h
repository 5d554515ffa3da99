#pragma once

#include "scenario/complete.h"

namespace joinsim::scenario {

/// Fills in what a scenario leaves out about the source of a MERGE: it is unique on its key, and has its target's
/// columns.
class MergeSources {
 public:
  /// Assumes the formats of the changed tables, and ties each source's key to its target's.
  MergeSources(Scenario& scenario, const QueryUsage& usage);

  /// Whether the table takes its unnamed columns from a target.
  [[nodiscard]] bool copies_columns(const Table& table) const;
  /// Once the targets have theirs.
  void copy_unnamed_columns();
  /// Gives the sources' undescribed columns the values that their targets have by now.
  void follow_targets();

 private:
  struct Pair {
    Table *source = nullptr, *target = nullptr;
    std::vector<std::string> columns;
    bool is_grouped = false;
  };

  void tie_keys(const ChangedTable& changed, Table& target);

  Scenario& scenario_;
  std::vector<Pair> copies_, keys_;
};

/// Makes a complete source a copy of its target's last rows, if the keys that it refers to rise with those rows.
void match_newest_rows(Table& source, const Table& target);

}  // namespace joinsim::scenario
