#include "measure/describe.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/random.h"
#include "data/parallel.h"

namespace joinsim::measure {
namespace {

constexpr std::size_t kSampleRows = 1 << 15;
constexpr std::size_t kSmallDomain = 1000;
constexpr std::size_t kMostHeavyValues = 100;
constexpr double kSketchTolerance = 0.025;  // three standard errors

struct Tally {
  std::uint64_t word = 0;
  Row example = kNoRow;
  Row count = 0;
};

/// Counts the rows of up to `capacity` words.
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

  [[nodiscard]] std::vector<Tally> heaviest_first() const {
    std::vector<Tally> found;
    std::ranges::copy_if(slots_, std::back_inserter(found), [](const Tally& tally) { return tally.example != kNoRow; });
    const auto singles =
        std::stable_partition(found.begin(), found.end(), [](const Tally& tally) { return tally.count > 1; });
    std::stable_sort(found.begin(), singles, [](const Tally& a, const Tally& b) { return a.count > b.count; });
    return found;
  }

 private:
  std::vector<Tally> slots_;
};

/// HyperLogLog (Flajolet et al., 2007).
class DistinctSketch {
 public:
  void add(std::uint64_t hash) {
    std::uint16_t& rank = ranks_[hash >> (64 - kBits)];
    const int own = std::countl_zero(hash << kBits | 1) + 1;
    if (own > rank) rank = own;
  }

  [[nodiscard]] double estimate() const {
    constexpr double kRegisters = 1 << kBits;
    double sum = 0;
    for (const int rank : ranks_) sum += 1 / static_cast<double>(1ULL << rank);
    const auto unused = static_cast<double>(std::ranges::count(ranks_, 0));
    const double raw = 0.7213 * kRegisters * kRegisters / sum;
    return raw < 3 * kRegisters && unused > 0 ? kRegisters * std::log(kRegisters / unused) : raw;
  }

 private:
  static constexpr int kBits = 14;
  std::array<std::uint16_t, 1 << kBits> ranks_{};
};

/// One row from each of kSampleRows equal stretches, or every row.
std::vector<Tally> tally_sample(const Column& column) {
  const std::size_t draws = std::min(column.size, kSampleRows);
  Tallies tallies(draws);
  for (std::size_t i = 0; i < draws; ++i) {
    const std::size_t row = i * column.size / draws + scramble(i) % (column.size / draws);
    if (column.is_null(row)) continue;
    std::uint64_t word = 0;
    read_words(column, row, 1, &word);
    Tally& tally = tallies.slot(word, scramble(word));
    tally = {word, static_cast<Row>(row), tally.count + 1};
  }
  return tallies.heaviest_first();
}

/// Every value of a small domain, or else those that are more frequent than chance explains.
std::size_t count_listed(const std::vector<Tally>& sample) {
  if (sample.size() <= kSmallDomain) return sample.size();
  const Tally& median = sample[sample.size() / 2];
  const double typical = median.count;
  const double bar = typical + 6 * std::sqrt(typical) + 6;
  std::size_t heavy = 0;
  while (heavy < kMostHeavyValues && sample[heavy].count > bar) ++heavy;
  return heavy;
}

/// The rows that hold neither NULL nor a listed value.
struct Tail {
  double rows = 0, distinct = 0;
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max(), highest = 0;
  std::size_t lowest_row = 0, highest_row = 0;
};

Tail count_rows(const Column& column, Tallies& listed, bool any_listed) {
  Tail tail;
  DistinctSketch sketch;
  std::array<std::uint64_t, kBatchRows> words;
  std::size_t rows = 0;
  for_each_batch(0, column.size, [&](std::size_t first, std::size_t count) {
    read_words(column, first, count, words.data());
    const Flag* const nulls = column.null_flags();
    for (std::size_t i = 0; i < count; ++i) {
      if (nulls != nullptr && nulls[first + i] != 0) continue;
      const std::uint64_t word = words[i], hash = scramble(word);
      if (Tally* tally = any_listed ? &listed.slot(word, hash) : nullptr;
          tally != nullptr && tally->example != kNoRow) {
        ++tally->count;
        continue;
      }
      ++rows;
      sketch.add(hash);
      if (word <= tail.lowest) tail.lowest = word, tail.lowest_row = first + i;
      if (word >= tail.highest) tail.highest = word, tail.highest_row = first + i;
    }
  });
  tail.rows = static_cast<double>(rows);
  if (column.size > kSampleRows) tail.distinct = sketch.estimate();
  return tail;
}

int average_width(const Column& column, const std::vector<Tally>& sample) {
  double bytes = 0, rows = 0;
  for (const Tally& tally : sample) {
    bytes += static_cast<double>(column.as<Text>()[tally.example].view().size()) * tally.count;
    rows += tally.count;
  }
  return static_cast<int>(std::ceil(bytes / std::max(rows, 1.0)));
}

/// How many values `rows` independent draws were made from, if they hit `distinct` of them.
double domain_size(double rows, double distinct) {
  constexpr int kRounds = 30;  // which also bounds the answer when nearly every row differs
  double size = distinct;
  for (int round = 0; round < kRounds; ++round) size = distinct / -std::expm1(-rows / size);
  return std::round(size);
}

/// Strings have no range, and are taken to be numbered from 1.
void describe_tail(const Column& column, Tail tail, bool repeats_in_sample, scenario::Column& described) {
  const bool is_unique = !repeats_in_sample && tail.distinct >= (1 - kSketchTolerance) * tail.rows;
  double places = std::round(std::clamp(tail.distinct, 1.0, tail.rows));
  if (is_unique) places = static_cast<double>(column.size);  // Listed values and NULLs leave holes.
  if (is_unique && column.type.is_string()) {                // Numbered from 1, they need no holes.
    described.repeat = places / tail.rows;
    places = tail.rows;
  }
  double span = places - 1;
  if (!column.type.is_string()) {
    const auto number_at = [&](std::size_t row) { return to_number(column.at(row), column.type); };
    const double low = number_at(tail.lowest_row), high = number_at(tail.highest_row);
    if (std::isfinite(high - low)) described.min = std::min(low, high), span = std::abs(high - low);
    const bool is_whole = column.type.is_integer() || column.type.kind == Kind::Date;
    if (!is_unique) places = domain_size(tail.rows, places);
    if (is_whole && !is_unique && places > (1 - kSketchTolerance) * (span + 1)) places = span + 1;
  }
  described.pattern = is_unique ? scenario::Pattern::Sequence : scenario::Pattern::Drawn;
  described.distinct = places;
  described.step = places > 1 && span > 0 ? span / (places - 1) : 1;
  described.max = described.min + span;
}

scenario::Column with_parts_described(scenario::Column described, const Column& column) {
  const auto fields = column.type.fields();
  std::vector<std::vector<Value>> parts(fields.size());
  for (std::size_t row = 0; row < column.size; ++row) {
    const Value value = column.at(row);
    for (std::size_t i = 0; !is_null(value) && i < items_of(value).size(); ++i)
      parts[i % parts.size()].push_back(items_of(value)[i]);
  }
  const auto present = static_cast<double>(column.size - column.count_nulls());
  described.pattern = scenario::Pattern::Collection;
  described.length_given = true;
  described.length = present > 0 ? static_cast<double>(parts[0].size()) / present : 0;
  described.nulls = column.size > 0 ? 1 - present / static_cast<double>(column.size) : 0;
  for (std::size_t i = 0; i < fields.size(); ++i)
    described.parts.push_back(describe(fields[i].name, Column::of(fields[i].type, parts[i])));
  return described;
}

}  // namespace

scenario::Column describe(const std::string& name, const Column& column) {
  scenario::Column described{.name = name,
                             .type = column.type,
                             .described = true,
                             .type_given = true,
                             .min_given = true,
                             .pattern_given = true};
  if (column.type.is_nested()) return with_parts_described(std::move(described), column);
  if (column.size == 0) return described;
  const auto rows = static_cast<double>(column.size);
  const std::vector<Tally> sample = tally_sample(column);
  const std::size_t listed_count = count_listed(sample);
  const bool is_sampled = column.size > kSampleRows;
  Tallies listed(8 * listed_count);
  for (const Tally& tally : std::span(sample).first(listed_count)) {
    listed.slot(tally.word, scramble(tally.word)) = {tally.word, tally.example, 0};
  }
  Tail tail = count_rows(column, listed, listed_count > 0);
  if (!is_sampled) tail.distinct = static_cast<double>(sample.size() - listed_count);
  described.nulls = static_cast<double>(column.count_nulls()) / rows;
  for (const Tally& tally : listed.heaviest_first()) {
    described.values.emplace_back(column.at(tally.example), tally.count / rows);
  }
  if (column.type.is_string()) described.width = average_width(column, sample);
  described.distinct = std::max(static_cast<double>(listed_count), 1.0);
  if (tail.rows > 0) {
    describe_tail(column, tail, listed_count < sample.size() && sample[listed_count].count > 1, described);
  }
  return described;
}

}  // namespace joinsim::measure
