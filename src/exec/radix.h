#pragma once

#include <functional>
#include <span>
#include <vector>

#include "exec/keys.h"

namespace joinsim::exec {

struct __attribute__((packed, aligned(4))) Entry {
  Code code;
  Row row;
};

inline std::uint64_t hash_code(Code code) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  code *= kOdd;
  return (code ^ code >> 32) * kOdd;
}

/// Rows `begin` to `end` of an input, with their codes. A code of `limit` leaves its row out, and none is higher.
struct CodedRows {
  using Encode = std::function<void(std::size_t begin, std::size_t count, Code* codes)>;

  Encode encode;
  std::size_t begin = 0, end = 0;
  Code limit = 0;

  static CodedRows of(const KeyedRows& input);
};

/// Words of any range as codes from 0, so that their top bits tell them apart. The highest word leaves its row out.
CodedRows rebased(const CodedRows::Encode& read_words, std::size_t rows);

/// Which partition a code goes to: the top bits of its hash, or of the code itself, which keeps partitions in order.
struct Digit {
  bool hashed = false;
  int shift = 63;
  std::size_t partitions = 1;

  /// Enough partitions for each share of `rows` to fit in the second-level cache.
  static Digit of_hash(std::size_t rows);
  static Digit of_range(std::size_t rows, Code limit);
};

/// Arrays of entries have room for this many more.
inline constexpr std::size_t kSpareEntries = 8;

struct Partitions {
  Array<Entry> entries;  // in row order within each partition
  std::vector<std::size_t> offsets;

  [[nodiscard]] std::size_t count() const { return offsets.size() - 1; }
  [[nodiscard]] std::span<Entry> operator[](std::size_t partition) const {
    return entries.span().subspan(offsets[partition], offsets[partition + 1] - offsets[partition]);
  }
};

Partitions partition(const CodedRows& rows, Digit digit);

/// Part of one partition. Cutting up a large partition keeps every thread busy under a hot key.
struct Slice {
  std::size_t partition;
  std::span<Entry> entries;
};
std::vector<Slice> slices_of(const Partitions& partitions, const std::function<std::size_t(std::size_t)>& most_rows);

/// A stable radix sort by code, on the calling thread. `spare` is as long as `entries`.
void sort_entries(std::span<Entry> entries, Entry* spare);

/// In order of code and then row, in parallel.
Array<Entry> sorted_entries(const CodedRows& rows);

Array<Row> rows_of(std::span<const Entry> entries);

}  // namespace joinsim::exec
