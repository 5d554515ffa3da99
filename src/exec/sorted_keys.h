#pragma once

#include "exec/matches.h"
#include "exec/radix.h"

namespace joinsim::exec {

/// A build side's distinct codes in order, each with the run of its rows.
class SortedKeys {
 public:
  /// This many entries with the code for no match follow the keys, so that a search need not test for the end.
  static constexpr std::size_t kEndMarks = 4;

  SortedKeys(const KeyedRows& build, bool needs_one_row_per_code);

  [[nodiscard]] std::span<const Entry> keys() const { return keys_.span(); }
  /// What the runs are stretches of: null where each is one row.
  [[nodiscard]] const Row* list() const { return list_.data(); }
  [[nodiscard]] Run run_at(const Entry* key) const { return {key->row, list_.empty() ? 1 : key[1].row - key->row}; }

 private:
  Array<Entry> keys_;  // With a list, an entry's `row` is where its run begins.
  Array<Row> list_;
};

}  // namespace joinsim::exec
