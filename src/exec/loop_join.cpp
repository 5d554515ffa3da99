#include <algorithm>
#include <array>
#include <limits>

#include "exec/algorithms.h"
#include "exec/radix.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kPairsPerTask = 1 << 20;
constexpr std::uint64_t kHighestWord = std::numeric_limits<std::uint64_t>::max();

/// An interval's end as an order word. A missing end is `unbounded`.
void read_bounds(const Column* column, std::uint64_t unbounded, std::size_t begin, std::size_t count,
                 std::uint64_t* words) {
  if (column != nullptr) return read_order_words(*column, begin, count, words);
  std::fill_n(words, count, unbounded);
}

bool has_null_end(Intervals intervals, std::size_t row) {
  return (intervals.start != nullptr && intervals.start->is_null(row)) ||
         (intervals.end != nullptr && intervals.end->is_null(row));
}

/// Rising words, with a table from a word's leading bits to the few among which it would stand.
class RisingWords {
 public:
  explicit RisingWords(Array<std::uint64_t> words) : words_(std::move(words)), firsts_(2 * words_.size() + 1) {
    const std::uint64_t range = words_[words_.size() - 1] - words_[0];
    while (range >> shift_ >= firsts_.size()) ++shift_;
    std::size_t next = 0;
    for (std::size_t bucket = 0; bucket <= range >> shift_; ++bucket) {
      firsts_[bucket] = next;
      while (next < words_.size() && (words_[next] - words_[0]) >> shift_ == bucket) ++next;
      widest_ = std::max<std::size_t>(widest_, next - firsts_[bucket]);
    }
  }

  /// How many are below each of `bounds`. All the searches take each step together, so that their cache misses overlap.
  void count_below(std::span<const std::uint64_t> bounds, Row* counts) const {
    const std::uint64_t lowest = words_[0], highest = words_[words_.size() - 1];
    const auto last_start = static_cast<Row>(words_.size() - widest_);
    for (std::size_t i = 0, shift = shift_; i < bounds.size(); ++i)
      counts[i] = std::min(firsts_[(std::clamp(bounds[i], lowest, highest) - lowest) >> shift], last_start);
    for (std::size_t left = widest_ + 1; left > 1; left -= left / 2) {
      const auto half = static_cast<Row>(left / 2);
      const std::uint64_t* const ahead = words_.data() + half - 1;
      for (std::size_t i = 0; i < bounds.size(); ++i)
        counts[i] += half & -static_cast<Row>(ahead[counts[i]] < bounds[i]);
    }
  }

 private:
  Array<std::uint64_t> words_;  // at least one
  Array<Row> firsts_;
  std::size_t shift_ = 0, widest_ = 0;
};

/// Intervals in order of their start, with the furthest end so far. Those that reach a probe then lie in one stretch.
/// One long interval would widen every later stretch, so intervals that many shorter ones follow go to a further layer
/// (the augmented interval list of Feng, Ratan and Sheffield, 2019).
class IntervalIndex {
 public:
  explicit IntervalIndex(Intervals build) {
    const std::size_t size = (build.start != nullptr ? build.start : build.end)->size;
    ends_ = Array<std::uint64_t>(size);
    data::for_each_morsel(size, [&](std::size_t begin, std::size_t end) {
      read_bounds(build.end, kHighestWord, begin, end - begin, &ends_[begin]);
    });
    const auto encode = [&](std::size_t begin, std::size_t count, Code* codes) {
      // With no start, the order of the ends does the same job.
      read_bounds(build.start != nullptr ? build.start : build.end, 0, begin, count, codes);
      for (std::size_t i = 0; i < count; ++i) {
        codes[i] = has_null_end(build, begin + i) ? kHighestWord : std::min(codes[i], kHighestWord - 1);
      }
    };
    const Array<Entry> sorted = sorted_entries(rebased(encode, size));
    if (!sorted.empty()) encode(sorted[0].row, 1, &lowest_start_);
    for (std::span<Entry> rest = sorted.span(); !rest.empty();) rest = add_layer(rest);
  }

  void find(Intervals probe, std::span<const Row> rows, Matches::Collector& collector) const {
    const std::size_t count = rows.size();
    std::array<std::uint64_t, kBatchRows> starts, past_ends;
    read_bounds(probe.start, 0, rows[0], count, starts.data());
    read_bounds(probe.end, kHighestWord, rows[0], count, past_ends.data());
    for (std::uint64_t& end : std::span(past_ends).first(count)) end = std::min(end, kHighestWord - 1) + 1;
    std::array<Row, kBatchRows> firsts, lasts;
    std::array<Run, kBatchRows> runs;
    for (const Layer& layer : layers_) {
      layer.reaches.count_below({starts.data(), count}, firsts.data());
      layer.starts.count_below({past_ends.data(), count}, lasts.data());
      for (std::size_t i = 0; i < count; ++i) {
        runs[i] = {firsts[i], has_null_end(probe, rows[i]) ? 0 : std::max(lasts[i], firsts[i]) - firsts[i]};
      }
      collector.add(rows, runs.data(), layer.rows.data());
    }
  }

 private:
  static constexpr std::size_t kMostLayers = 16;
  static constexpr std::size_t kCoveredFollowers = 8;

  struct Layer {
    RisingWords starts, reaches;
    Array<Row> rows;
  };

  /// Whether the interval at `i` outlasts most of its followers.
  [[nodiscard]] bool is_long(std::span<const Entry> entries, std::size_t i) const {
    if (layers_.size() + 1 == kMostLayers || i + 2 * kCoveredFollowers >= entries.size()) return false;
    std::size_t covered = 0;
    for (const Entry& next : entries.subspan(i + 1, 2 * kCoveredFollowers))
      covered += ends_[next.row] < ends_[entries[i].row];
    return covered > kCoveredFollowers + kCoveredFollowers / 2;
  }

  /// Returns the entries that are left for further layers.
  std::span<Entry> add_layer(std::span<Entry> entries) {
    Array<std::uint64_t> starts(entries.size()), reaches(entries.size());
    const Array<Row> rows = make_row_list(entries.size());
    std::size_t kept = 0, passed_on = 0;
    std::uint64_t reach = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Entry entry = entries[i];
      if (ends_[entry.row] > reach && is_long(entries, i)) {
        entries[passed_on++] = entry;
        continue;
      }
      starts[kept] = lowest_start_ + entry.code;
      reaches[kept] = reach = std::max(reach, ends_[entry.row]);
      rows[kept++] = entry.row;
    }
    starts.shrink(kept);
    reaches.shrink(kept);
    layers_.push_back({RisingWords(starts), RisingWords(reaches), rows});
    return entries.first(passed_on);
  }

  Array<std::uint64_t> ends_;  // by row
  std::uint64_t lowest_start_ = 0;
  std::vector<Layer> layers_;
};

}  // namespace

void nested_loop_join(std::size_t build_rows, Matches& matches) {
  const auto try_all = [&](std::span<const Row> rows, Matches::Collector& collector) {
    std::array<Run, kBatchRows> runs;
    std::fill_n(runs.begin(), rows.size(), Run{0, static_cast<Row>(build_rows)});
    collector.add(rows, runs.data(), nullptr);
  };
  matches.collect_in_order(try_all, std::clamp<std::size_t>(kPairsPerTask / (build_rows + 1), 1, kMorselRows));
}

IntervalProber interval_join(Intervals build) {
  return [index = IntervalIndex(build)](Intervals probe, Matches& matches) {
    matches.collect_in_order(
        [&](std::span<const Row> rows, Matches::Collector& collector) { index.find(probe, rows, collector); },
        kBatchRows * 4);
  };
}

}  // namespace joinsim::exec
