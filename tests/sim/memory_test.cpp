#include "sim/memory.h"

#include <doctest/doctest.h>

#include <cmath>

#include "core/random.h"

namespace joinsim::sim {
namespace {

/// The slow twin of a sorter: records go in one by one until an allocation is refused.
double records_until_spill(SorterLayout layout, Bytes available, Bytes page) {
  Bytes array = KiB * 64, pages, room;
  for (double records = 0;; ++records) {
    if (layout.pointer_space * (records + 1) > array) {
      if (pages + array * 3 > available) return records;
      array = array * 2;
    }
    if (room < layout.record) {
      if (pages + page + array > available) return records;
      pages += room = page;
    }
    room -= layout.record;
  }
}

/// The slow twin of a long-key table: the most that it holds at once.
Bytes peak_while_growing(std::uint64_t rows, std::uint64_t rows_per_key, Bytes row) {
  Bytes storage = MiB, index(16 * 64), peak = storage + index;
  for (std::uint64_t count = 1; count <= rows; ++count) {
    const std::uint64_t keys = (count + rows_per_key - 1) / rows_per_key;
    for (const auto& [array, needed] : {std::pair(&storage, (row + Bytes(8)) * static_cast<double>(count)),
                                        {&index, Bytes(32.0 * static_cast<double>(keys))}}) {
      if (needed <= *array) continue;
      peak = std::max(peak, storage + index + *array * 2);
      *array = *array * 2;
    }
  }
  return peak;
}

}  // namespace

TEST_CASE("a sorter's capacity is what record-by-record allocation gives") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const SorterLayout layout =
        SorterLayout::for_rows(Bytes(8.0 * static_cast<double>(2 + random_bits(seed, 0) % 40)), seed % 2 == 0);
    const Bytes available = MiB * (2 + 40 * random_unit(seed, 1));
    CHECK(layout.capacity(available, MiB) == records_until_spill(layout, available, MiB));
  }
}

TEST_CASE("a hash table's peak is what row-by-row growth gives") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::uint64_t rows_per_key = 1 + seed % 3, keys = 100 + random_bits(seed, 0) % 100'000;
    const Bytes row(8.0 * static_cast<double>(2 + random_bits(seed, 1) % 20));
    const TableContents contents{
        static_cast<double>(keys * rows_per_key), static_cast<double>(keys), row, {}, true, 1e12};
    CHECK(table_memory(contents, 64, MiB).peak / peak_while_growing(keys * rows_per_key, rows_per_key, row) ==
          doctest::Approx(1).epsilon(0.1));
  }
}

TEST_CASE("pools and pages have Spark's sizes") {
  CHECK(MemoryPool(Conf(), GiB, 2).unified / MiB == doctest::Approx(434.4));
  CHECK(MemoryPool(Conf(), GiB, 2).page == MiB * 8);
  CHECK(MemoryPool(Conf(), GiB * 4, 4).page == MiB * 32);
}

}  // namespace joinsim::sim
