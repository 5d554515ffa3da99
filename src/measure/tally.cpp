#include "measure/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/random.h"
#include "data/parallel.h"
#include "measure/chosen_rows.h"

namespace joinsim::measure {
namespace {

using data::kNoRow;
using data::Row;

constexpr std::size_t kMostOthers = 1 << 15;

/// Tallies of up to `capacity` words.
class Tallies {
 public:
  explicit Tallies(std::size_t capacity) : slots_(std::bit_ceil(2 * capacity + 2)) {}

  /// The word's tally, or the empty slot for it.
  Tally& slot(std::uint64_t word, std::uint64_t hash) {
    for (;; ++hash) {
      Tally& tally = slots_[hash & (slots_.size() - 1)];
      if (tally.example == kNoRow || tally.word == word) return tally;
    }
  }

  void add(std::uint64_t word, std::uint64_t hash, std::size_t row, std::uint16_t part) {
    Tally& tally = slot(word, hash);
    if (tally.example == kNoRow) tally = {word, static_cast<Row>(row)}, ++size_;
    add_to(tally, part);
  }

  static void add_to(Tally& tally, std::uint16_t part) {
    tally.parts += tally.rows == 0 || tally.last_part != part ? 1 : 0;
    tally.last_part = part;
    ++tally.rows;
  }

  void keep_hashes_up_to(std::uint64_t highest) {
    const std::vector<Tally> old = all();
    std::ranges::fill(slots_, Tally());
    size_ = 0;
    for (const Tally& tally : old) {
      if (scramble(tally.word) <= highest) slot(tally.word, scramble(tally.word)) = tally, ++size_;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::vector<Tally> all() const {
    std::vector<Tally> found;
    std::ranges::copy_if(slots_, std::back_inserter(found), [](const Tally& tally) { return tally.example != kNoRow; });
    return found;
  }

  [[nodiscard]] std::vector<Tally> heaviest_first() const {
    std::vector<Tally> found = all();
    const auto singles =
        std::stable_partition(found.begin(), found.end(), [](const Tally& tally) { return tally.rows > 1; });
    std::stable_sort(found.begin(), singles, [](const Tally& a, const Tally& b) { return a.rows > b.rows; });
    return found;
  }

 private:
  std::vector<Tally> slots_;
  std::size_t size_ = 0;
};

std::size_t rows_in_a_part(const data::Column& column) { return (column.size + kTallyParts - 1) / kTallyParts; }

}  // namespace

std::vector<Tally> tally_draws(const data::Column& column, std::size_t draws) {
  const std::vector<Row> rows = spread_rows(column.size, draws);
  Tallies tallies(rows.size());
  for (const Row row : rows) {
    if (column.is_null(row)) continue;
    std::uint64_t word = 0;
    read_words(column, row, 1, &word);
    tallies.add(word, scramble(word), row, static_cast<std::uint16_t>(row / rows_in_a_part(column)));
  }
  return tallies.heaviest_first();
}

Count count_rows(const data::Column& column, std::span<const Tally> listed) {
  Tallies known(8 * listed.size()), others(std::min(column.size, kMostOthers));
  for (const Tally& tally : listed) known.slot(tally.word, scramble(tally.word)) = {tally.word, tally.example};
  Count count;
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max(), greatest = 0, highest_hash = least;
  std::array<std::uint64_t, data::kBatchRows> words;
  const std::size_t part_rows = rows_in_a_part(column);
  for (std::uint16_t part = 0; part * part_rows < column.size; ++part) {
    const std::size_t end = std::min(column.size, (part + 1) * part_rows);
    data::for_each_batch(part * part_rows, end, [&](std::size_t first, std::size_t rows) {
      read_words(column, first, rows, words.data());
      for (std::size_t i = 0; i < rows; ++i) {
        if (column.is_null(first + i)) continue;
        const std::uint64_t word = words[i], hash = scramble(word);
        if (Tally* tally = listed.empty() ? nullptr : &known.slot(word, hash);
            tally != nullptr && tally->example != kNoRow) {
          Tallies::add_to(*tally, part);
          continue;
        }
        ++count.other_rows;
        if (word <= least) least = word, count.least_row = first + i;
        if (word >= greatest) greatest = word, count.greatest_row = first + i;
        if (hash > highest_hash) continue;
        others.add(word, hash, first + i, part);
        if (others.size() > kMostOthers) others.keep_hashes_up_to(highest_hash >>= 1), count.chance /= 2;
      }
    });
  }
  count.listed = known.heaviest_first();
  count.others = others.all();
  return count;
}

// The estimator for incidence data of Chao (1987), extrapolated as in Colwell et al. (2012). It counts parts rather
// than rows, since the rows of one stretch are far from independent.
double distinct_others(const Count& count, double times) {
  double once = 0, twice = 0, rows = 0;
  for (const Tally& tally : count.others) {
    once += tally.parts == 1 ? 1 : 0;
    twice += tally.parts == 2 ? 1 : 0;
    rows += tally.rows;
  }
  const auto values = static_cast<double>(count.others.size());
  // Where no value has many rows, their number says more exactly than `chance` does how many were passed over.
  const bool is_light = std::ranges::all_of(count.others, [&](const Tally& tally) { return tally.rows < rows / 1000; });
  const double chance = is_light && rows > 0 ? rows / static_cast<double>(count.other_rows) : count.chance;
  if (times <= 1 || once == 0) return values / chance;
  // A value of a sorted column can straddle two parts without being any more likely to recur.
  twice = twice < static_cast<double>(kTallyParts) * count.chance && twice < once / 50 ? 0 : twice;
  const double unseen = twice > 0 ? once * once / (2 * twice) : 1e3 * once * times;
  return (values - unseen * std::expm1(-once / unseen * (times - 1))) / chance;
}

}  // namespace joinsim::measure
