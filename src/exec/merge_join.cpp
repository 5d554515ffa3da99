#include <algorithm>
#include <array>

#include "exec/algorithms.h"
#include "exec/sorted_keys.h"

namespace joinsim::exec {
namespace {

/// The probe side is sorted a block at a time, small enough for the last-level cache unless the build side is larger.
constexpr std::size_t kLeastBlockRows = 1 << 20;

/// The first entry from `from` on whose code is at least `code`, in steps that double.
const Entry* gallop(const Entry* from, const Entry* end, Code code) {
  std::ptrdiff_t step = 1;
  for (; step < end - from && from[step].code < code; step *= 2) from += step;
  return std::partition_point(from, from + std::min(step, end - from),
                              [=](const Entry& entry) { return entry.code < code; });
}

/// The same, with no unpredictable branch when it is near.
inline const Entry* advance(const Entry* from, const Entry* end, Code code) {
  if (from[SortedKeys::kEndMarks - 1].code < code) return gallop(from, end, code);
  std::ptrdiff_t lower = 0;
  for (std::size_t i = 0; i + 1 < SortedKeys::kEndMarks; ++i) lower += from[i].code < code ? 1 : 0;
  return from + lower;
}

/// Finds the runs of a sorted batch, from the key at `at` on, and returns where it got to.
const Entry* merge_batch(std::span<const Entry> batch, const SortedKeys& build, const Entry* at, Run* runs) {
  constexpr std::size_t kCursors = 4;  // Each step waits for the one before it, so several merges take turns.
  const Entry* const end = build.keys().data() + build.keys().size();
  const auto step = [&](const Entry*& cursor, std::size_t i) {
    const Code code = batch[i].code;
    cursor = advance(cursor, end, code);
    const Run run = build.run_at(cursor);
    runs[i] = {run.begin, run.count & -static_cast<Row>(cursor->code == code)};
  };
  const std::size_t share = batch.size() / kCursors;
  std::array<const Entry*, kCursors> cursors;
  for (std::size_t c = 0; c < kCursors; ++c) cursors[c] = at = gallop(at, end, batch[c * share].code);
  for (std::size_t i = 0; i < share; ++i) {
#pragma GCC unroll 4
    for (std::size_t c = 0; c < kCursors; ++c) step(cursors[c], c * share + i);
  }
  at = cursors.back();
  for (std::size_t i = kCursors * share; i < batch.size(); ++i) step(at, i);
  return at;
}

void merge_run(std::span<const Entry> run, const SortedKeys& build, Matches::Collector& collector) {
  std::array<Row, kBatchRows> rows;
  std::array<Run, kBatchRows> runs;
  const Entry* at = build.keys().data();
  data::for_each_batch(0, run.size(), [&](std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) rows[i] = run[first + i].row;
    at = merge_batch(run.subspan(first, count), build, at, runs.data());
    collector.add({rows.data(), count}, runs.data(), build.list());
  });
}

void merge_all(const KeyedRows& probe, const SortedKeys& sorted, std::size_t build_rows, Matches& matches) {
  if (sorted.keys().empty()) return;
  const std::size_t blocks = std::max<std::size_t>(probe.size() / std::max(kLeastBlockRows, build_rows), 1);
  CodedRows rows = CodedRows::of(probe);
  for (std::size_t block = 0; block < blocks; ++block) {
    rows.begin = probe.size() * block / blocks;
    rows.end = probe.size() * (block + 1) / blocks;
    const Partitions partitions = partition(rows, Digit::of_range(rows.end - rows.begin, rows.limit));
    const auto runs = slices_of(partitions, [&](std::size_t) { return 2 * matches.task_rows(); });
    matches.collect(runs.size(), [&](std::size_t task, Matches::Collector& collector) {
      const Array<Entry> spare(runs[task].entries.size());
      sort_entries(runs[task].entries, spare.data());
      merge_run(runs[task].entries, sorted, collector);
    });
  }
}

}  // namespace

Prober sort_merge_join(const KeyedRows& build, bool needs_one_candidate) {
  return [sorted = SortedKeys(build, needs_one_candidate), rows = build.size()](
             const KeyedRows& probe, Matches& matches) { merge_all(probe, sorted, rows, matches); };
}

}  // namespace joinsim::exec
