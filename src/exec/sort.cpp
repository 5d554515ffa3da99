#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "exec/operators.h"
#include "exec/radix.h"

namespace joinsim::exec {
namespace {

struct SortColumn {
  Column values;
  bool ascending, nulls_first;

  [[nodiscard]] int compare_rows(Row a, Row b) const {
    if (values.is_null(a) || values.is_null(b)) return (values.is_null(b) - values.is_null(a)) * (nulls_first ? 1 : -1);
    const int order = compare_values(values, a, b);
    return ascending ? order : -order;
  }

  /// A word that never falls along the wanted order, and stays below the highest word. Of a string it takes the eight
  /// bytes from `offset` on.
  void read_rank_words(std::size_t begin, std::size_t count, std::size_t offset, Code* words) const {
    constexpr Code kLast = std::numeric_limits<Code>::max() - 1;
    if (values.type.has_fixed_width()) {
      read_order_words(values, begin, count, words);
    } else {
      for (std::size_t i = 0; i < count; ++i)
        words[i] = order_word(text_at(begin + i).substr(std::min(offset, text_at(begin + i).size())));
    }
    const Code flip = ascending ? 0 : ~Code{0}, of_null = nulls_first ? 0 : kLast;
    for (std::size_t i = 0; i < count; ++i) words[i] = std::min(words[i] ^ flip, kLast);
    const Flag* const nulls = values.null_flags();
    for (std::size_t i = 0; nulls != nullptr && i < count; ++i) words[i] = nulls[begin + i] != 0 ? of_null : words[i];
  }

  [[nodiscard]] Code rank_word(Row row, std::size_t offset) const {
    Code word = 0;
    read_rank_words(row, 1, offset, &word);
    return word;
  }

  [[nodiscard]] std::string_view text_at(Row row) const { return values.as<data::Text>()[row].view(); }

  /// How many bytes the strings of all these rows start with.
  template <typename RowAt>
  [[nodiscard]] std::size_t common_prefix(std::size_t count, RowAt row_at) const {
    std::optional<std::string_view> prefix;
    for (std::size_t i = 0; i < count && !values.type.has_fixed_width() && prefix != ""; ++i) {
      if (values.is_null(row_at(i))) continue;
      const std::string_view text = text_at(row_at(i));
      prefix = std::string_view(text.begin(), std::ranges::mismatch(text, prefix.value_or(text)).in1);
    }
    return prefix.value_or("").size();
  }
};

/// Radix-sorts by one word of a key, and then each stretch that ties by the next word that can tell its rows apart.
class RowSorter {
 public:
  explicit RowSorter(std::vector<SortColumn> keys) : keys_(std::move(keys)) {}

  [[nodiscard]] Array<Row> first_rows(std::size_t limit) const {
    const SortColumn& key = keys_[0];
    const std::size_t offset = key.common_prefix(key.values.size, [](std::size_t i) { return static_cast<Row>(i); });
    const auto read = [&](std::size_t begin, std::size_t count, Code* codes) {
      key.read_rank_words(begin, count, offset, codes);
    };
    const Array<Entry> entries = sorted_entries(rebased(read, key.values.size));
    std::vector<std::vector<std::span<Entry>>> ties(data::pieces_in(limit));
    data::for_each_morsel(limit, [&](std::size_t begin, std::size_t end) {
      ties[begin / kMorselRows] = ties_among(entries.span(), begin, end);
    });
    data::parallel_for(ties.size(), [&](std::size_t morsel) {
      for (const std::span<Entry> tie : ties[morsel]) refine(tie, 0);
    });
    return rows_of(entries.span().first(limit));
  }

 private:
  static constexpr std::size_t kLeastRadixRows = 32;
  static constexpr int kDeepestRefinement = 16;

  /// The stretches of equal codes that start from `begin` up to `end`.
  static std::vector<std::span<Entry>> ties_among(std::span<Entry> entries, std::size_t begin, std::size_t end) {
    std::vector<std::span<Entry>> ties;
    for (std::size_t first = begin; first < end; ++first) {
      if (first > 0 && entries[first - 1].code == entries[first].code) continue;
      std::size_t last = first + 1;
      while (last < entries.size() && entries[last].code == entries[first].code) ++last;
      if (last > first + 1) ties.push_back(entries.subspan(first, last - first));
    }
    return ties;
  }

  void refine(std::span<Entry> tie, int depth) const {
    const auto key = std::ranges::find_if(keys_, [&](const SortColumn& candidate) {
      return std::ranges::any_of(
          tie, [&](const Entry& entry) { return candidate.compare_rows(entry.row, tie[0].row) != 0; });
    });
    if (key == keys_.end()) return;
    if (tie.size() < kLeastRadixRows || depth == kDeepestRefinement) {
      std::sort(tie.begin(), tie.end(), [&](const Entry& a, const Entry& b) { return comes_first(a.row, b.row); });
      return;
    }
    const std::size_t offset = key->common_prefix(tie.size(), [&](std::size_t i) { return tie[i].row; });
    for (Entry& entry : tie) entry.code = key->rank_word(entry.row, offset);
    sort_entries(tie, Array<Entry>(tie.size()).data());
    for (const std::span<Entry> inner : ties_among(tie, 0, tie.size())) {
      refine(inner, inner.size() == tie.size() ? kDeepestRefinement : depth + 1);
    }
  }

  [[nodiscard]] bool comes_first(Row a, Row b) const {
    for (const SortColumn& key : keys_) {
      if (const int order = key.compare_rows(a, b); order != 0) return order < 0;
    }
    return a < b;
  }

  std::vector<SortColumn> keys_;
};

/// Flags the rows that may be among the first `limit`: those that come no later than that many of a sample.
Array<Flag> contenders(const SortColumn& key, std::size_t limit) {
  const std::size_t rows = key.values.size,
                    offset = key.common_prefix(rows, [](std::size_t i) { return static_cast<Row>(i); });
  std::vector<Code> sample(static_cast<std::size_t>(std::sqrt(static_cast<double>(rows) * static_cast<double>(limit))));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = key.rank_word(i * rows / sample.size(), offset);
  std::ranges::nth_element(sample, sample.begin() + static_cast<std::ptrdiff_t>(limit) - 1);
  Array<Flag> flags(rows);
  data::for_each_morsel(rows, [&, last = sample[limit - 1]](std::size_t begin, std::size_t end) {
    std::array<Code, kMorselRows> words;
    key.read_rank_words(begin, end - begin, offset, words.data());
    std::transform(words.begin(), words.begin() + (end - begin), &flags[begin],
                   [=](Code word) { return word <= last; });
  });
  return flags;
}

}  // namespace

Relation first_in_order(const Relation& input, const std::vector<SortKey>& order, std::size_t limit,
                        const IdSet& needed, const Evaluator& evaluator) {
  Relation output = input.only(needed);
  limit = std::min(limit, input.rows);
  if (order.empty() || limit == 0) {
    output.rows = limit;
    for (auto& [id, column] : output.columns) column = column.slice(0, limit);
    return output;
  }
  std::vector<SortColumn> keys;
  keys.reserve(order.size());
  for (const SortKey& key : order) keys.push_back({evaluator.compute(key.expr, input), key.ascending, key.nulls_first});
  if (64 * limit < input.rows) {
    const Array<Flag> flags = contenders(keys[0], limit);
    output = keep_flagged(std::move(output), flags.data());
    for (SortColumn& key : keys) key.values = keep_flagged({input.rows, {{0, key.values}}}, flags.data()).columns.at(0);
  }
  return take(output, RowSorter(std::move(keys)).first_rows(limit).span());
}

Relation first_in_order(const SlicedRows& input, const std::vector<SortKey>& order, std::size_t limit,
                        const IdSet& needed, const Evaluator& evaluator) {
  IdSet kept = needed;
  for (const SortKey& key : order) add_references(key.expr, kept);
  std::vector<Relation> firsts;
  std::size_t held = 0;
  input([&](const Relation& slice) -> data::Delivery {
    return [&, own = first_in_order(slice, order, limit, kept, evaluator)] {
      if (firsts.empty() || !order.empty() || held < limit) firsts.push_back(own), held += own.rows;
    };
  });
  return first_in_order(concatenate(firsts), order, limit, needed, evaluator);
}

}  // namespace joinsim::exec
