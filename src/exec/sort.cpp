#include <algorithm>
#include <limits>
#include <type_traits>

#include "exec/operators.h"
#include "exec/radix.h"

namespace joinsim::exec {
namespace {

struct SortColumn {
  Column values;
  bool ascending, nulls_first;

  [[nodiscard]] int compare_rows(Row a, Row b) const {
    if (values.is_null(a) || values.is_null(b)) return (values.is_null(b) - values.is_null(a)) * (nulls_first ? 1 : -1);
    const int order = data::with_storage(values.type, [&]<typename Stored>(Stored) {
      const Stored &x = values.as<Stored>()[a], &y = values.as<Stored>()[b];
      if constexpr (std::is_same_v<Stored, double>) {
        return (data::word_of(y) < data::word_of(x)) - (data::word_of(x) < data::word_of(y));
      } else {
        return (y < x) - (x < y);
      }
    });
    return ascending ? order : -order;
  }

  /// Words that never fall along the wanted order, and stay below the highest word.
  void read_rank_words(std::size_t begin, std::size_t count, Code* words) const {
    constexpr Code kLast = std::numeric_limits<Code>::max() - 1;
    read_order_words(values, begin, count, words);
    for (std::size_t i = 0; i < count; ++i) {
      words[i] =
          values.is_null(begin + i) ? (nulls_first ? 0 : kLast) : std::min(ascending ? words[i] : ~words[i], kLast);
    }
  }
};

/// A radix sort on the first key, then comparisons among the rows that tie on it and are within the limit.
Array<Row> sorted_rows(const std::vector<SortColumn>& keys, std::size_t limit) {
  const Array<Entry> entries = sorted_entries(
      rebased([&](std::size_t begin, std::size_t count, Code* codes) { keys[0].read_rank_words(begin, count, codes); },
              keys[0].values.size));
  Array<Row> rows = rows_of(entries.span());
  const auto comes_first = [&](Row a, Row b) {
    for (const SortColumn& key : keys) {
      if (const int order = key.compare_rows(a, b); order != 0) return order < 0;
    }
    return a < b;
  };
  data::for_each_morsel(limit, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; ++first) {
      if (first > 0 && entries[first - 1].code == entries[first].code) continue;
      std::size_t last = first + 1;
      while (last < entries.size() && entries[last].code == entries[first].code) ++last;
      if (std::is_sorted(&rows[first], &rows[last], comes_first)) continue;
      if (last > limit) std::nth_element(&rows[first], &rows[limit], &rows[last], comes_first);
      std::sort(&rows[first], &rows[std::min(last, limit)], comes_first);
    }
  });
  rows.shrink(limit);
  return rows;
}

}  // namespace

Relation first_in_order(const Relation& input, const std::vector<SortKey>& order, std::size_t limit,
                        const IdSet& needed, const Evaluator& evaluator) {
  Relation output = input.only(needed);
  limit = std::min(limit, input.rows);
  if (order.empty()) {
    output.rows = limit;
    for (auto& [id, column] : output.columns) column = column.slice(0, limit);
    return output;
  }
  std::vector<SortColumn> keys;
  keys.reserve(order.size());
  for (const SortKey& key : order) keys.push_back({evaluator.compute(key.expr, input), key.ascending, key.nulls_first});
  return take(output, sorted_rows(keys, limit).span());
}

}  // namespace joinsim::exec
