#include "exec/grouping.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <optional>

#include "exec/join.h"
#include "exec/radix.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kMostRowsOfOneThread = 4 * kMorselRows;

/// Numbers the groups as they come. `slot_of(code)` holds the number for a code, or kNoRow while it has none.
template <typename Read, typename SlotOf>
Groups numbered(std::size_t rows, Read read_codes, SlotOf slot_of) {
  Groups groups{Array<Row>(rows), Array<Row>(rows)};
  Row* const of_row = groups.of_row.data();
  Row* const first_rows = groups.first_rows.data();
  Row count = 0;
  std::array<Code, kBatchRows> codes;
  data::for_each_batch(0, rows, [&](std::size_t first, std::size_t size) {
    read_codes(first, size, codes.data());
    Row next = count;
    for (std::size_t i = 0; i < size; ++i) {
      Row& slot = slot_of(codes[i]);
      const Row known = slot, number = std::min(known, next);
      first_rows[next] = first + i;
      if (known == kNoRow) slot = next++;
      of_row[first + i] = number;
    }
    count = next;
  });
  groups.first_rows.shrink(groups.count = count);
  return groups;
}

template <typename Read>
Groups numbered_in_array(std::size_t rows, Code limit, Read read_codes) {
  const Array<Row> numbers(limit);
  std::ranges::fill(numbers, kNoRow);
  return numbered(rows, read_codes, [slots = numbers.data()](Code code) -> Row& { return slots[code]; });
}

template <typename Read>
Groups numbered_by_hash(std::size_t rows, Read read_codes) {
  const Array<Row> numbers(std::bit_ceil(2 * rows + 2));
  const Array<Code> codes(numbers.size());
  std::ranges::fill(numbers, kNoRow);
  const auto slot_of = [slots = numbers.data(), held = codes.data(), mask = numbers.size() - 1,
                        shift = 64 - std::countr_zero(numbers.size())](Code code) -> Row& {
    std::size_t at = hash_code(code) >> shift;
    while (slots[at] != kNoRow && held[at] != code) at = (at + 1) & mask;
    held[at] = code;
    return slots[at];
  };
  return numbered(rows, read_codes, slot_of);
}

bool equal_their_first_rows(const Column& key, const Groups& groups) {
  return data::with_storage(key.type, [&]<typename Stored>(Stored) {
    const Stored* const values = key.as<Stored>();
    for (std::size_t row = 0; row < key.size; ++row) {
      const Stored &own = values[row], &first = values[groups.first_rows[groups.of_row[row]]];
      if (!(own == first) && !(std::is_same_v<Stored, double> && data::word_of(own) == data::word_of(first)))
        return false;
    }
    return true;
  });
}

Groups group_all_at_once(const std::vector<Column>& keys) {
  const std::size_t rows = keys[0].size;
  const KeyCoder coder(keys);
  const auto read = [&](std::size_t first, std::size_t count, Code* codes) { coder.encode(keys, first, count, codes); };
  if (coder.no_match() <= 4 * rows + kMorselRows) return numbered_in_array(rows, coder.no_match(), read);
  if (rows <= 4 * kMostRowsOfOneThread) {
    Groups groups = numbered_by_hash(rows, read);
    if (coder.is_exact() ||
        std::ranges::all_of(keys, [&](const Column& key) { return equal_their_first_rows(key, groups); }))
      return groups;
  }
  const Array<Row> same = equal_rows(keys, keys);
  return numbered_in_array(
      rows, rows, [&](std::size_t first, std::size_t count, Code* codes) { std::copy_n(&same[first], count, codes); });
}

/// For one key that never falls, as in a table that was written in its order.
template <typename Stored>
std::optional<Groups> runs_of(const Stored* values, std::size_t rows) {
  std::atomic<bool> falls = !std::is_sorted(values, values + kBatchRows);
  const auto offsets = offsets_of(data::pieces_in(rows), [&](std::size_t morsel) {
    const std::size_t end = falls ? 0 : std::min(rows, (morsel + 1) * kMorselRows);
    std::size_t starts = morsel == 0 ? 1 : 0, drops = 0;
    for (std::size_t row = morsel * kMorselRows + starts; row < end; ++row) {
      starts += values[row] != values[row - 1] ? 1 : 0;
      drops += values[row] < values[row - 1] ? 1 : 0;
    }
    if (drops > 0) falls = true;
    return starts;
  });
  if (falls) return std::nullopt;
  Groups groups{Array<Row>(rows), Array<Row>(offsets.back()), offsets.back(), true};
  data::for_each_morsel(rows, [&, of_row = groups.of_row.data()](std::size_t begin, std::size_t end) {
    std::array<Row, kMorselRows> firsts;
    const std::size_t before = offsets[begin / kMorselRows];
    std::size_t starts = 0;
    for (std::size_t row = begin; row < end; ++row) {
      firsts[starts] = row;
      starts += row == 0 || values[row] != values[row - 1] ? 1 : 0;
      of_row[row] = before + starts - 1;
    }
    std::copy_n(firsts.begin(), starts, groups.first_rows.data() + before);
  });
  return groups;
}

std::optional<Groups> group_runs(const std::vector<Column>& keys) {
  if (keys.size() > 1) return std::nullopt;
  return data::with_storage(keys[0].type, [&]<typename Stored>(Stored) -> std::optional<Groups> {
    if constexpr (std::is_same_v<Stored, std::int32_t> || std::is_same_v<Stored, std::int64_t>)
      return runs_of(keys[0].as<Stored>(), keys[0].size);
    return std::nullopt;
  });
}

std::vector<Column> keys_at(const std::vector<Column>& keys, std::span<const Row> rows) {
  std::vector<Column> taken;
  taken.reserve(keys.size());
  for (const Column& key : keys) taken.push_back(take(Relation{key.size, {{0, key}}}, rows).columns.at(0));
  return taken;
}

/// A name or an address seldom differs among rows of one id, and checking that costs less than hashing it.
std::optional<Groups> group_by_numbers_alone(const std::vector<Column>& keys) {
  std::vector<Column> numbers = keys;
  std::erase_if(numbers, [](const Column& key) { return !key.type.has_fixed_width(); });
  if (numbers.size() == keys.size() ||
      std::ranges::all_of(numbers, [](const Column& key) { return key.type == kBoolean; }))
    return std::nullopt;
  const auto follows = [&](std::size_t rows) -> std::optional<Groups> {
    for (Column& key : numbers) key.size = rows;
    Groups groups = group_by(numbers);
    for (const Column& key : keys) {
      if (!key.type.has_fixed_width() && !equal_their_first_rows(key.slice(0, rows), groups)) return std::nullopt;
    }
    return groups;
  };
  return keys[0].size > 4 * kBatchRows && follows(kBatchRows) ? follows(keys[0].size) : std::nullopt;
}

}  // namespace

/// Where groups are few, the first rows hold most of them, and the other rows need only look those up.
Groups group_by(const std::vector<Column>& nullable_keys) {
  constexpr std::size_t kFirstShare = 32;
  if (nullable_keys.empty()) return {};
  const std::vector<Column> keys = without_nulls(nullable_keys);
  const std::size_t rows = keys[0].size, first_rows = rows / kFirstShare;
  if (auto groups = group_by_numbers_alone(keys)) return std::move(*groups);
  if (rows <= kMostRowsOfOneThread) return group_all_at_once(keys);
  if (auto runs = group_runs(keys)) return std::move(*runs);
  std::vector<Column> first_keys = keys;
  for (Column& key : first_keys) key.size = first_rows;
  const Groups first = group_by(first_keys);
  if (8 * first.count > first_rows) return group_all_at_once(keys);

  const Array<Row> of_row = equal_rows(keys, keys_at(keys, first.first_rows.span()));
  const auto morsel_of = [&](std::size_t i) {
    return of_row.span().subspan(i * kMorselRows, std::min(kMorselRows, rows - i * kMorselRows));
  };
  const auto offsets =
      offsets_of(data::pieces_in(rows), [&](std::size_t i) { return std::ranges::count(morsel_of(i), kNoRow); });
  const Array<Row> others(offsets.back());
  data::for_each_morsel(rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = offsets[begin / kMorselRows]; begin < end && at < offsets[(end - 1) / kMorselRows + 1];
         ++begin) {
      if (of_row[begin] == kNoRow) others[at++] = begin;
    }
  });
  if (others.empty()) return {of_row, first.first_rows, first.count};
  const Groups later = group_all_at_once(keys_at(keys, others.span()));
  Groups groups{of_row, Array<Row>(first.count + later.count), first.count + later.count};
  std::ranges::transform(later.first_rows, std::ranges::copy(first.first_rows, groups.first_rows.begin()).out,
                         [&](Row row) { return others[row]; });
  for (std::size_t i = 0; i < others.size(); ++i) of_row[others[i]] = first.count + later.of_row[i];
  return groups;
}

Members::Members(const Groups& groups, std::size_t rows, const Flag* skipped) : starts_(groups.count + 1), rows_(rows) {
  if (groups.count == 0) return;
  if (groups.of_row.empty()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    starts_[0] = 0, starts_[1] = skipped == nullptr ? rows : list_rows(skipped, 0, 0, rows, rows_.data());
    return;
  }
  // Where groups are few, quarters of the rows take turns, so that a count need not wait for the last row's.
  const std::size_t lanes = 64 * groups.count < rows ? 4 : 1, length = data::pieces_in(rows, lanes);
  const Array<Row> cursors(groups.count * lanes);
  std::ranges::fill(cursors, 0);
  const auto for_each_row = [=, of_row = groups.of_row.data(), places = cursors.data()](auto use) {
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t lane = 0, row = i; lane < lanes && row < rows; ++lane, row += length) {
        if (skipped == nullptr || skipped[row] == 0) use(row, places[of_row[row] * lanes + lane]++);
      }
    }
  };
  for_each_row([](std::size_t, Row) {});
  starts_[groups.count] = std::accumulate(cursors.begin(), cursors.end(), Row{0});
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), Row{0});
  for (std::size_t group = 0; group < groups.count; ++group) starts_[group] = cursors[group * lanes];
  for_each_row([list = rows_.data()](std::size_t row, Row place) { list[place] = row; });
}

}  // namespace joinsim::exec
