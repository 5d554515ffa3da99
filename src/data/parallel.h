#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "core/parallel.h"

// How rows are split among threads.
namespace joinsim::data {

using joinsim::parallel_for;

/// Rows that are handled together while they sit in the first-level cache.
inline constexpr std::size_t kBatchRows = 1024;
/// Rows in one task. No split of work depends on the number of threads, so no result does.
inline constexpr std::size_t kMorselRows = 8 * kBatchRows;

constexpr std::size_t pieces_in(std::size_t count, std::size_t piece = kMorselRows) {
  return (count + piece - 1) / piece;
}

inline void for_each_morsel(std::size_t rows, const std::function<void(std::size_t begin, std::size_t end)>& run) {
  parallel_for(pieces_in(rows),
               [&](std::size_t task) { run(task * kMorselRows, std::min(rows, (task + 1) * kMorselRows)); });
}

/// Calls `run(first, count)` for each batch, in order.
template <typename Run>
void for_each_batch(std::size_t begin, std::size_t end, Run run) {
  for (; begin < end; begin += kBatchRows) run(begin, std::min(kBatchRows, end - begin));
}

}  // namespace joinsim::data
