#include <algorithm>
#include <array>
#include <atomic>

#include "exec/algorithms.h"
#include "exec/hash_table.h"
#include "exec/sorted_keys.h"

namespace joinsim::exec {
namespace {

/// Up to here an array over all codes is no larger than a hash table.
bool is_dense(const KeyedRows& build) { return build.coder.no_match() <= 8 * build.size() + kBatchRows; }

template <typename Item>
Array<Item> filled(std::size_t size, Item item) {
  Array<Item> items(size);
  data::for_each_morsel(size, [&](std::size_t begin, std::size_t end) { std::fill(&items[begin], &items[end], item); });
  return items;
}

/// The row that holds each code, or any one of them. `is_unique` says whether there was no choice.
Array<Row> row_of_each_code(const KeyedRows& build, bool& is_unique) {
  const Code none = build.coder.no_match();
  Array<Row> rows = filled(none + 1, kNoRow);
  std::atomic<std::size_t> keyed = 0;
  data::for_each_morsel(build.size(), [&](std::size_t begin, std::size_t end) {
    std::array<Code, kBatchRows> codes;
    std::size_t stored = 0;
    data::for_each_batch(begin, end, [&, slots = rows.data()](std::size_t first, std::size_t count) {
      build.encode(first, count, codes.data());
      for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(slots + codes[i]);
      for (std::size_t i = 0; i < count; ++i) {
        // Looking first keeps threads from fighting over the cache line of a hot key.
        const std::atomic_ref slot(slots[codes[i]]);
        if (codes[i] == none) continue;
        if (slot.load(std::memory_order_relaxed) == kNoRow) slot.store(first + i, std::memory_order_relaxed);
        ++stored;
      }
    });
    keyed += stored;
  });
  data::for_each_morsel(none, [&](std::size_t begin, std::size_t end) {
    keyed -= end - begin - std::count(&rows[begin], &rows[end], kNoRow);
  });
  is_unique = keyed == 0;
  return rows;
}

/// `find(codes, count, runs)` looks up a batch.
void probe_in_order(const KeyedRows& probe, const Row* list, Matches& matches,
                    const std::function<void(const Code*, std::size_t, Run*)>& find) {
  if (list == nullptr && !matches.has_check()) {
    return matches.assign([&](std::size_t begin, std::size_t count, Row* partners) {
      std::array<Code, kBatchRows> codes;
      std::array<Run, kBatchRows> runs;
      probe.encode(begin, count, codes.data());
      find(codes.data(), count, runs.data());
      for (std::size_t i = 0; i < count; ++i) partners[i] = runs[i].count != 0 ? runs[i].begin : kNoRow;
    });
  }
  matches.collect_in_order([&](std::span<const Row> rows, Matches::Collector& collector) {
    std::array<Code, kBatchRows> codes;
    std::array<Run, kBatchRows> runs;
    probe.encode(rows[0], rows.size(), codes.data());
    find(codes.data(), rows.size(), runs.data());
    collector.add(rows, runs.data(), list);
  });
}

void probe_array_of_rows(const KeyedRows& probe, const Row* rows, Matches& matches) {
  if (matches.has_check()) {
    return probe_in_order(probe, nullptr, matches, [rows](const Code* codes, std::size_t count, Run* runs) {
      for (std::size_t i = 0; i < count; ++i) runs[i] = {rows[codes[i]], rows[codes[i]] != kNoRow};
    });
  }
  matches.assign([&probe, rows](std::size_t begin, std::size_t count, Row* partners) {
    std::array<Code, kBatchRows> codes;
    probe.encode(begin, count, codes.data());
    for (std::size_t i = 0; i < count; ++i) partners[i] = rows[codes[i]];
  });
}

Prober array_of_runs(const KeyedRows& build) {
  const SortedKeys sorted(build, false);
  const Array<Run> run_of_code = filled(build.coder.no_match() + 1, Run{0, 0});
  data::for_each_morsel(sorted.keys().size(), [&](std::size_t begin, std::size_t end) {
    for (const Entry& key : sorted.keys().subspan(begin, end - begin)) run_of_code[key.code] = sorted.run_at(&key);
  });
  return [sorted, run_of_code](const KeyedRows& probe, Matches& matches) {
    probe_in_order(probe, sorted.list(), matches, [&](const Code* codes, std::size_t count, Run* runs) {
      std::transform(codes, codes + count, runs, [all = run_of_code.data()](Code code) { return all[code]; });
    });
  };
}

HashTable table_of(const KeyedRows& build, bool needs_one_row_per_code) {
  const Digit digit = Digit::of_hash(build.size() / 2);
  const Partitions partitions = partition(CodedRows::of(build), digit);
  std::vector<std::span<Entry>> regions;
  for (std::size_t i = 0; i < partitions.count(); ++i) regions.push_back(partitions[i]);
  return {regions, digit, needs_one_row_per_code};
}

void probe_partitions(const KeyedRows& probe, const Partitions& builds, Digit digit, bool needs_one_candidate,
                      Matches& matches) {
  const Partitions probes = partition(CodedRows::of(probe), digit);
  // As with AQE's skew join, each slice of a large partition builds that partition's table again.
  const auto slices = slices_of(probes, [&](std::size_t i) {
    return std::max(matches.task_rows(), std::min(8 * builds[i].size(), probe.size() / Matches::kLeastTasks));
  });
  matches.collect(slices.size(), [&](std::size_t task, Matches::Collector& collector) {
    const std::span<const Entry> entries = slices[task].entries;
    const HashTable table({builds[slices[task].partition]}, digit, needs_one_candidate);
    std::array<Code, kBatchRows> codes;
    std::array<Row, kBatchRows> rows;
    std::array<Run, kBatchRows> runs;
    data::for_each_batch(0, entries.size(), [&](std::size_t first, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) codes[i] = entries[first + i].code, rows[i] = entries[first + i].row;
      table.find(codes.data(), count, runs.data());
      collector.add({rows.data(), count}, runs.data(), table.list());
    });
  });
}

}  // namespace

Prober broadcast_hash_join(const KeyedRows& build, bool needs_one_candidate) {
  if (!is_dense(build)) {
    return [table = table_of(build, needs_one_candidate)](const KeyedRows& probe, Matches& matches) {
      probe_in_order(probe, table.list(), matches,
                     [&](const Code* codes, std::size_t count, Run* runs) { table.find(codes, count, runs); });
    };
  }
  if (needs_one_candidate || build.coder.no_match() >= build.size()) {
    bool is_unique = false;
    const Array<Row> rows = row_of_each_code(build, is_unique);
    if (is_unique || needs_one_candidate)
      return [rows](const KeyedRows& probe, Matches& matches) { probe_array_of_rows(probe, rows.data(), matches); };
  }
  return array_of_runs(build);
}

Prober shuffled_hash_join(const KeyedRows& build, bool needs_one_candidate) {
  const Digit digit = Digit::of_hash(2 * build.size());
  return [=, builds = partition(CodedRows::of(build), digit)](const KeyedRows& probe, Matches& matches) {
    probe_partitions(probe, builds, digit, needs_one_candidate, matches);
  };
}

}  // namespace joinsim::exec
