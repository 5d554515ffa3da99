#include "exec/sorted_keys.h"

#include <algorithm>

namespace joinsim::exec {

SortedKeys::SortedKeys(const KeyedRows& build, bool needs_one_row_per_code)
    : keys_(sorted_entries(CodedRows::of(build))) {
  static_assert(kEndMarks <= kSpareEntries);
  const Array<Entry> all = keys_;
  const auto is_first = [entries = all.data()](std::size_t i) {
    return i == 0 || entries[i - 1].code != entries[i].code;
  };
  const auto offsets = offsets_of(data::pieces_in(all.size()), [&](std::size_t morsel) {
    std::size_t count = 0;
    for (std::size_t i = morsel * kMorselRows; i < std::min(all.size(), (morsel + 1) * kMorselRows); ++i)
      count += is_first(i);
    return count;
  });
  if (offsets.back() < all.size()) {
    if (!needs_one_row_per_code) list_ = rows_of(all.span());
    keys_ = Array<Entry>(offsets.back() + kEndMarks);
    keys_.shrink(offsets.back());
    data::for_each_morsel(all.size(), [&](std::size_t begin, std::size_t) {
      Entry* out = &keys_[offsets[begin / kMorselRows]];
      for (std::size_t i = begin; out != &keys_[offsets[begin / kMorselRows + 1]]; out += is_first(i++)) {
        *out = {all[i].code, needs_one_row_per_code ? all[i].row : static_cast<Row>(i)};
      }
    });
  }
  std::fill_n(keys_.end(), kEndMarks, Entry{build.coder.no_match(), static_cast<Row>(all.size())});
}

}  // namespace joinsim::exec
