#pragma once

#include <span>
#include <vector>

#include "exec/matches.h"
#include "exec/radix.h"

namespace joinsim::exec {

/// Open addressing from each distinct code to the run of its rows, so a probe takes one cache miss however many rows
/// match. Each partition of the build side has a region to itself, which one thread fills while it is in the cache.
class HashTable {
 public:
  /// `regions` are all the partitions of `digit`, or just one of them.
  HashTable(const std::vector<std::span<Entry>>& regions, Digit digit, bool needs_one_row_per_code);

  /// For at most kBatchRows codes.
  void find(const Code* codes, std::size_t count, Run* runs) const;

  /// What the runs are stretches of: null while no code has two rows.
  [[nodiscard]] const Row* list() const { return list_.data(); }

 private:
  struct Slot {
    Code code;
    Run run;  // of no rows in an empty slot
  };
  struct Region {
    Slot* slots;
    std::size_t size;
  };

  [[nodiscard]] const Region& region_of(std::uint64_t hash) const { return regions_[hash >> 1 >> region_shift_]; }
  [[nodiscard]] Slot* home(std::uint64_t hash, const Region& region) const {
    return region.slots + static_cast<std::size_t>(static_cast<__uint128_t>(hash << digit_bits_) * region.size >> 64);
  }
  [[nodiscard]] Slot& slot_for(Code code, const Region& region) const;
  [[nodiscard]] bool fill(const Region& region, std::span<const Entry> entries, bool counts_repeats) const;
  void list_rows_by_code(const Region& region, std::span<const Entry> entries, Row first) const;

  int digit_bits_, region_shift_;
  Array<Slot> slots_;
  std::vector<Region> regions_;
  Array<Row> list_;
};

}  // namespace joinsim::exec
