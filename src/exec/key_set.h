#pragma once

#include <memory>
#include <vector>

#include "exec/radix.h"
#include "exec/relation.h"

namespace joinsim::exec {

/// The values of one key on one side of a join. It is exact where they lie close together, and otherwise a Bloom
/// filter.
class KeySet {
 public:
  explicit KeySet(Column keys) : keys_(std::move(keys)) {}

  /// Calls `use` with a test of a value's word. The first call makes the set, and only one thread may make it.
  template <typename Use>
  decltype(auto) with_test(Use use) {
    if (bits_.empty()) fill();
    const std::uint64_t* const bits = bits_.data();
    if (places_ == 0) {
      return use([bits, shift = shift_](std::uint64_t word) {
        const std::uint64_t hash = hash_code(word), marks = marks_of(hash);
        return (bits[hash >> shift] & marks) == marks;
      });
    }
    return use([bits, lowest = lowest_, places = places_](std::uint64_t word) {
      const std::uint64_t place = std::min(word - lowest, places);
      return (bits[place / 64] >> place % 64 & 1) != 0;
    });
  }

  bool is_applied = false;  // to some rows, whose count is then not Spark's

 private:
  static std::uint64_t marks_of(std::uint64_t hash) {
    return 1ULL << (hash >> 14 & 63) | 1ULL << (hash >> 20 & 63) | 1ULL << (hash >> 26 & 63);
  }
  void fill();

  Column keys_;
  Array<std::uint64_t> bits_;
  std::uint64_t lowest_ = 0, places_ = 0;  // no places in a Bloom filter
  int shift_ = 0;
};

/// Rows whose column is not in the set can be dropped, since a join above will find no partner for them.
struct KeyFilter {
  int id;
  std::shared_ptr<KeySet> keys;
  bool is_beneath_groups = false;  // Dropping some of a group's rows, and not all, would give it wrong totals.
};
using KeyFilters = std::vector<KeyFilter>;

}  // namespace joinsim::exec
