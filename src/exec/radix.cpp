#include "exec/radix.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "exec/matches.h"

namespace joinsim::exec {
namespace {

constexpr std::size_t kPartitionRows = 1 << 13;
constexpr int kMostPartitionBits = 10;
constexpr int kMostSortBits = 11, kMostSinglePassBits = 14;
constexpr std::size_t kInsertionSortRows = 24;
constexpr std::size_t kMostStripes = 64;

int partition_bits(std::size_t rows) {
  return std::min(static_cast<int>(std::bit_width(rows / kPartitionRows)), kMostPartitionBits);
}

/// Calls `use(code, row, partition)` for each row. Rows that are left out get the partition after the last.
template <typename Use>
void for_each_digit(const CodedRows& rows, std::size_t begin, std::size_t end, Digit digit, Use use) {
  std::array<Code, kBatchRows> codes;
  const Code limit = rows.limit;
  data::for_each_batch(begin, end, [&](std::size_t first, std::size_t count) {
    rows.encode(first, count, codes.data());
    const auto use_all = [&](auto bits_of) {
      for (std::size_t i = 0; i < count; ++i) {
        const Code code = codes[i];
        const Code left_out = -static_cast<Code>(code == limit);
        use(code, first + i, std::min<Code>(bits_of(code) >> digit.shift | left_out, digit.partitions));
      }
    };
    digit.hashed ? use_all([](Code code) { return hash_code(code) >> 1; }) : use_all([](Code code) { return code; });
  });
}

void insertion_sort(std::span<Entry> entries) {
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Entry entry = entries[i];
    std::size_t place = i;
    for (; place > 0 && entries[place - 1].code > entry.code; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// Turns a count for each digit into the place of its first entry, and moves the entries there.
void distribute(std::span<const Entry> from, Entry* to, Code lowest, int shift, std::span<Row> counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), Row{0});
  const Code mask = counts.size() - 1;
  for (const Entry entry : from) to[counts[(entry.code - lowest) >> shift & mask]++] = entry;
}

/// Entries are in order but for the lowest `shift` bits, which rarely matter.
void sort_ties(std::span<Entry> entries, Entry* spare, Code lowest, int shift) {
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i - 1].code <= entries[i].code) continue;
    const Code prefix = (entries[i].code - lowest) >> shift;
    std::size_t begin = i;
    while (begin > 0 && (entries[begin - 1].code - lowest) >> shift == prefix) --begin;
    while (i + 1 < entries.size() && (entries[i + 1].code - lowest) >> shift == prefix) ++i;
    sort_entries(entries.subspan(begin, i + 1 - begin), spare);
  }
}

}  // namespace

CodedRows CodedRows::of(const KeyedRows& input) {
  return {[input](std::size_t begin, std::size_t count, Code* codes) { input.encode(begin, count, codes); }, 0,
          input.size(), input.coder.no_match()};
}

CodedRows rebased(const CodedRows::Encode& read_words, std::size_t rows) {
  std::vector<Code> lowest(data::pieces_in(rows) + 1, ~Code{0}), past_highest(lowest.size(), 0);
  data::for_each_morsel(rows, [&](std::size_t begin, std::size_t end) {
    std::array<Code, kMorselRows> words;
    read_words(begin, end - begin, words.data());
    const auto read = std::span(words).first(end - begin);
    lowest[begin / kMorselRows] = std::ranges::min(read);
    past_highest[begin / kMorselRows] = std::ranges::max(read, {}, [](Code word) { return word + 1; }) + 1;
  });
  const Code base = std::ranges::min(lowest), limit = std::max(std::ranges::max(past_highest), base) - base;
  const auto encode = [=](std::size_t begin, std::size_t count, Code* codes) {
    read_words(begin, count, codes);
    for (Code& code : std::span(codes, count)) code = std::min(code - base, limit);
  };
  return {encode, 0, rows, limit};
}

Digit Digit::of_hash(std::size_t rows) {
  return {true, 63 - partition_bits(rows), std::size_t{1} << partition_bits(rows)};
}

Digit Digit::of_range(std::size_t rows, Code limit) {
  const int shift = std::clamp(static_cast<int>(std::bit_width(limit)) - partition_bits(rows), 0, 63);
  return {false, shift, (limit >> shift) + 1};
}

Partitions partition(const CodedRows& rows, Digit digit) {
  const std::size_t size = rows.end - rows.begin;
  const std::size_t stripes = std::clamp<std::size_t>(size / kMorselRows, 1, kMostStripes);
  const auto start_of = [&](std::size_t stripe) { return rows.begin + size * stripe / stripes; };
  using Places = std::array<Row, (1 << kMostPartitionBits) + 2>;
  const Array<Places> places(stripes);
  data::parallel_for(stripes, [&](std::size_t stripe) {
    Places counts{};
    for_each_digit(rows, start_of(stripe), start_of(stripe + 1), digit,
                   [&](Code, std::size_t, std::size_t partition) { ++counts[partition]; });
    places[stripe] = counts;
  });
  Partitions result{Array<Entry>(size + kSpareEntries), {}};
  Row next = 0;
  for (std::size_t partition = 0; partition <= digit.partitions; ++partition) {
    result.offsets.push_back(next);
    for (Places& of_stripe : places) next += std::exchange(of_stripe[partition], next);
  }
  data::parallel_for(stripes, [&](std::size_t stripe) {
    Places cursors = places[stripe];
    for_each_digit(rows, start_of(stripe), start_of(stripe + 1), digit,
                   [&cursors, entries = result.entries.data()](Code code, std::size_t row, std::size_t partition) {
                     Entry* const place = entries + cursors[partition]++;
                     *place = {code, static_cast<Row>(row)};
                     __builtin_prefetch(place + kSpareEntries, 1);
                   });
  });
  result.entries.shrink(result.offsets.back());
  return result;
}

std::vector<Slice> slices_of(const Partitions& partitions, const std::function<std::size_t(std::size_t)>& most_rows) {
  std::vector<Slice> slices;
  for (std::size_t partition = 0; partition < partitions.count(); ++partition) {
    const std::span<Entry> entries = partitions[partition];
    const std::size_t pieces = data::pieces_in(entries.size(), most_rows(partition));
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const std::size_t begin = entries.size() * piece / pieces, end = entries.size() * (piece + 1) / pieces;
      slices.push_back({partition, entries.subspan(begin, end - begin)});
    }
  }
  return slices;
}

void sort_entries(std::span<Entry> entries, Entry* spare) {
  if (entries.size() <= kInsertionSortRows) return insertion_sort(entries);
  Code lowest = entries[0].code, highest = lowest, previous = lowest;
  bool is_sorted = true;
  for (const Entry& entry : entries) {
    const Code code = entry.code;
    lowest = std::min(lowest, code);
    highest = std::max(highest, code);
    is_sorted &= std::exchange(previous, code) <= code;
  }
  if (is_sorted) return;
  const int varying_bits = static_cast<int>(std::bit_width(highest - lowest));
  const int size_bits = static_cast<int>(std::bit_width(entries.size()));
  std::array<Row, 1 << kMostSinglePassBits> counts;
  if (varying_bits <= std::min(size_bits + 1, kMostSinglePassBits)) {
    const auto used = std::span(counts).first(std::size_t{1} << varying_bits);
    std::ranges::fill(used, 0);
    for (std::size_t i = 0; i < entries.size(); ++i) ++counts[(spare[i] = entries[i]).code - lowest];
    return distribute({spare, entries.size()}, entries.data(), lowest, 0, used);
  }
  const int bits = std::min({(varying_bits + 1) / 2, size_bits, kMostSortBits});
  const int shift = std::max(varying_bits - 2 * bits, 0);
  const std::size_t digits = std::size_t{1} << bits;
  std::fill_n(counts.begin(), 2 * digits, 0);
  for (const Entry& entry : entries) {
    const Code both = (entry.code - lowest) >> shift;
    ++counts[both & (digits - 1)];
    ++counts[digits + (both >> bits)];
  }
  distribute(entries, spare, lowest, shift, std::span(counts).first(digits));
  distribute({spare, entries.size()}, entries.data(), lowest, shift + bits, std::span(counts).subspan(digits, digits));
  if (shift > 0) sort_ties(entries, spare, lowest, shift);
}

Array<Entry> sorted_entries(const CodedRows& rows) {
  const Partitions partitions = partition(rows, Digit::of_range(rows.end - rows.begin, rows.limit));
  data::parallel_for(partitions.count(), [&](std::size_t i) {
    const Array<Entry> spare(partitions[i].size());
    sort_entries(partitions[i], spare.data());
  });
  return partitions.entries;
}

Array<Row> rows_of(std::span<const Entry> entries) {
  Array<Row> rows = make_row_list(entries.size());
  data::for_each_morsel(entries.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) rows[i] = entries[i].row;
  });
  return rows;
}

}  // namespace joinsim::exec
