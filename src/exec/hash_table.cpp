#include "exec/hash_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace joinsim::exec {
namespace {

/// A table that fits the second-level cache anyway is made sparser, for fewer collisions.
constexpr std::size_t kMostRowsOfSparseTable = 1 << 14;
constexpr std::size_t kLookAhead = 64;

}  // namespace

HashTable::HashTable(const std::vector<std::span<Entry>>& regions, Digit digit, bool needs_one_row_per_code)
    : digit_bits_(63 - digit.shift), region_shift_(regions.size() == 1 ? 63 : digit.shift) {
  std::vector<std::size_t> first_rows{0};
  for (const auto& entries : regions) first_rows.push_back(first_rows.back() + entries.size());
  const std::size_t slots_per_row = first_rows.back() <= kMostRowsOfSparseTable ? 4 : 2;
  slots_ = Array<Slot>(slots_per_row * first_rows.back() + regions.size());
  for (std::size_t i = 0; i < regions.size(); ++i) {
    regions_.push_back({&slots_[slots_per_row * first_rows[i] + i], slots_per_row * regions[i].size() + 1});
  }
  std::atomic<bool> has_repeats = false;
  data::parallel_for(regions.size(), [&](std::size_t i) {
    if (fill(regions_[i], regions[i], !needs_one_row_per_code)) has_repeats = true;
  });
  if (!has_repeats) return;
  list_ = make_row_list(first_rows.back());
  data::parallel_for(regions.size(), [&](std::size_t i) { list_rows_by_code(regions_[i], regions[i], first_rows[i]); });
}

inline HashTable::Slot& HashTable::slot_for(Code code, const Region& region) const {
  Slot* slot = home(hash_code(code), region);
  while (slot->run.count != 0 && slot->code != code)
    slot = slot + 1 == region.slots + region.size ? region.slots : slot + 1;
  return *slot;
}

/// Gives each code its first row, and says whether it counted a second for any.
bool HashTable::fill(const Region& region, std::span<const Entry> entries, bool counts_repeats) const {
  std::fill_n(region.slots, region.size, Slot{});
  bool has_repeats = false;
  for (const Entry& entry : entries) {
    Slot& slot = slot_for(entry.code, region);
    if (slot.run.count == 0) {
      slot = {entry.code, {entry.row, 1}};
    } else if (counts_repeats) {
      ++slot.run.count;
      has_repeats = true;
    }
  }
  return has_repeats;
}

void HashTable::list_rows_by_code(const Region& region, std::span<const Entry> entries, Row first) const {
  for (Slot& slot : std::span(region.slots, region.size)) slot.run.begin = first += slot.run.count;
  for (std::size_t i = entries.size(); i-- > 0;) list_[--slot_for(entries[i].code, region).run.begin] = entries[i].row;
}

/// Looks at one slot for each code that is still open, round after round. No branch depends on what a slot holds, so
/// many cache misses are under way at once.
void HashTable::find(const Code* codes, std::size_t count, Run* runs) const {
  std::array<const Slot*, kBatchRows + kLookAhead> places;
  std::array<std::uint16_t, kBatchRows> open;
  if (regions_.size() == 1) {
    std::transform(codes, codes + count, places.begin(),
                   [&, only = regions_[0]](Code code) { return home(hash_code(code), only); });
  } else {
    std::transform(codes, codes + count, places.begin(),
                   [&](Code code) { return home(hash_code(code), region_of(hash_code(code))); });
  }
  std::fill_n(&places[count], kLookAhead, slots_.data());
  std::size_t still_open = 0;
  const auto look = [&](std::size_t i) {
    const Slot& slot = *places[i];
    const std::uint64_t run = std::bit_cast<std::uint64_t>(slot.run), is_miss = slot.code != codes[i];
    runs[i] = std::bit_cast<Run>(run & (is_miss - 1));
    open[still_open] = i;
    still_open += is_miss & static_cast<std::uint64_t>(run >> 32 != 0);
  };
  for (std::size_t i = 0; i < kLookAhead; ++i) __builtin_prefetch(places[i]);
  for (std::size_t i = 0; i < count; ++i) {
    __builtin_prefetch(places[i + kLookAhead]);
    __builtin_prefetch(places[i + kLookAhead] + 1);
    look(i);
  }
  while (still_open > 0) {
    for (const std::size_t i : std::span(open.data(), std::exchange(still_open, 0))) {
      const Region& region = region_of(hash_code(codes[i]));
      if (++places[i] == region.slots + region.size) places[i] = region.slots;
      look(i);
    }
  }
}

}  // namespace joinsim::exec
