#pragma once

#include <string>

#include "conf/conf.h"
#include "core/units.h"

// Spark's own arithmetic of pages, doubling arrays and task shares.
namespace joinsim::sim {

inline constexpr Bytes kReservedHeap = MiB * 300;  // UnifiedMemoryManager.RESERVED_SYSTEM_MEMORY_BYTES

/// One JVM's pool for execution and storage (UnifiedMemoryManager).
struct MemoryPool {
  Bytes heap, unified, protected_storage, off_heap, page;

  MemoryPool(const Conf& conf, Bytes heap_size, int cores);

  /// What tasks can have between them, when broadcasts take this much storage.
  [[nodiscard]] Bytes execution(Bytes storage) const;
};

/// What a sorter stores for each record.
struct SorterLayout {
  Bytes record;         // in pages
  Bytes pointer_space;  // in the array that doubles

  static SorterLayout for_rows(Bytes row, bool radix) {
    return {row + Bytes(4), Bytes(radix ? 32 : 24)};
  }                                                                                   // UnsafeExternalSorter
  static SorterLayout for_shuffle(Bytes row) { return {row + Bytes(8), Bytes(16)}; }  // ShuffleExternalSorter

  [[nodiscard]] Bytes memory(double records, Bytes page) const;
  /// The most records that it takes before it must spill.
  [[nodiscard]] double capacity(Bytes available, Bytes page) const;
};

/// A hash table's contents.
struct TableContents {
  double rows = 0, keys = 0;
  Bytes row, key_row;
  bool has_long_key = true;
  double key_span = 0;  // largest less smallest long key
};

/// LongToUnsafeRowMap or BytesToBytesMap, once built.
struct TableMemory {
  Bytes row_storage, used_row_storage, index;
  Bytes peak;       // held at once while it grows
  Bytes allocated;  // over its life, counting arrays that it has outgrown

  [[nodiscard]] Bytes size() const { return row_storage + index; }
};

/// `expected_rows` is the size hint that it starts from.
TableMemory table_memory(const TableContents& contents, double expected_rows, Bytes page);

/// A value for a memory setting with room above `needed`: "6g".
std::string setting_above(Bytes needed);

}  // namespace joinsim::sim
