#include <algorithm>
#include <array>
#include <atomic>

#include "exec/algorithms.h"
#include "exec/radix.h"

namespace joinsim::exec {
namespace {

/// The probe side is sorted a block at a time, small enough for the last-level cache unless the build side is larger.
constexpr std::size_t kLeastBlockRows = 1 << 20;
constexpr std::size_t kMostRunRows = 1 << 15;

/// The first entry from `from` on whose code is at least `code`, in steps that double.
const Entry* gallop(const Entry* from, const Entry* end, Code code) {
  std::ptrdiff_t step = 1;
  for (; step < end - from && from[step].code < code; step *= 2) from += step;
  return std::partition_point(from, from + std::min(step, end - from),
                              [=](const Entry& entry) { return entry.code < code; });
}

/// The same, with no unpredictable branch when it is near.
inline const Entry* advance(const Entry* from, const Entry* end, Code code) {
  constexpr int kNear = 4;
  if (end - from <= kNear || from[kNear].code < code) return gallop(from, end, code);
  std::ptrdiff_t lower = 0;
  for (int i = 0; i < kNear; ++i) lower += from[i].code < code ? 1 : 0;
  return from + lower;
}

bool has_repeats(std::span<const Entry> sorted) {
  std::atomic<bool> found = false;
  data::for_each_morsel(sorted.size(), [&](std::size_t begin, std::size_t end) {
    const auto part = sorted.subspan(begin, std::min(end + 1, sorted.size()) - begin);
    const auto is_repeat = [](const Entry& a, const Entry& b) { return a.code == b.code; };
    if (!found && std::ranges::adjacent_find(part, is_repeat) != part.end()) found = true;
  });
  return found;
}

class SortedSide {
 public:
  SortedSide(const KeyedRows& build, bool needs_one_row_per_code) : entries_(sorted_entries(CodedRows::of(build))) {
    if (!needs_one_row_per_code && has_repeats(entries_.span())) list_ = rows_of(entries_.span());
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

  void merge(std::span<const Entry> run, Matches::Collector& collector) const {
    std::array<Row, kBatchRows> rows;
    std::array<Run, kBatchRows> runs;
    const Entry* at = entries_.begin();
    data::for_each_batch(0, run.size(), [&](std::size_t first, std::size_t count) {
      const auto batch = run.subspan(first, count);
      for (std::size_t i = 0; i < count; ++i) rows[i] = batch[i].row;
      at = list_.empty() ? find_rows(batch, at, runs.data()) : find_runs(batch, at, runs.data());
      collector.add({rows.data(), count}, runs.data(), list_.data());
    });
  }

 private:
  const Entry* find_rows(std::span<const Entry> batch, const Entry* at, Run* runs) const {
    constexpr std::size_t kCursors = 4;  // Each step waits for the one before it, so several merges take turns.
    const Entry* const last = entries_.end() - 1;
    const auto step = [&](const Entry*& cursor, std::size_t i) {
      cursor = advance(cursor, last, batch[i].code);
      runs[i] = {cursor->row, cursor->code == batch[i].code};
    };
    const std::size_t share = batch.size() / kCursors;
    std::array<const Entry*, kCursors> cursors;
    for (std::size_t c = 0; c < kCursors; ++c) cursors[c] = at = gallop(at, last, batch[c * share].code);
    for (std::size_t i = 0; i < share; ++i) {
#pragma GCC unroll 4
      for (std::size_t c = 0; c < kCursors; ++c) step(cursors[c], c * share + i);
    }
    at = cursors.back();
    for (std::size_t i = kCursors * share; i < batch.size(); ++i) step(at, i);
    return at;
  }

  const Entry* find_runs(std::span<const Entry> batch, const Entry* at, Run* runs) const {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (i > 0 && batch[i].code == batch[i - 1].code) {
        runs[i] = runs[i - 1];
        continue;
      }
      at = advance(at, entries_.end(), batch[i].code);
      const Entry* const after = advance(at, entries_.end(), batch[i].code + 1);
      runs[i] = {static_cast<Row>(at - entries_.begin()), static_cast<Row>(after - at)};
    }
    return at;
  }

  Array<Entry> entries_;
  Array<Row> list_;  // only if a code has several rows
};

}  // namespace

void sort_merge_join(const KeyedRows& probe, const KeyedRows& build, Matches& matches) {
  const SortedSide sorted(build, matches.needs_one_candidate());
  if (sorted.empty()) return;
  const std::size_t blocks = std::max<std::size_t>(probe.size() / std::max(kLeastBlockRows, build.size()), 1);
  CodedRows rows = CodedRows::of(probe);
  for (std::size_t block = 0; block < blocks; ++block) {
    rows.begin = probe.size() * block / blocks;
    rows.end = probe.size() * (block + 1) / blocks;
    const Partitions partitions = partition(rows, Digit::of_range(rows.end - rows.begin, rows.limit));
    const auto runs = slices_of(partitions, [](std::size_t) { return kMostRunRows; });
    matches.collect(runs.size(), [&](std::size_t task, Matches::Collector& collector) {
      const Array<Entry> spare(runs[task].entries.size());
      sort_entries(runs[task].entries, spare.data());
      sorted.merge(runs[task].entries, collector);
    });
  }
}

}  // namespace joinsim::exec
