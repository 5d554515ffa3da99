#include "sim/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace joinsim::sim {
namespace {

constexpr Bytes kFirstPointerArray = KiB * 64, kSlot{16};

double power_of_two_above(double number) {
  int exponent = 0;
  const double fraction = std::frexp(std::max(number, 1.0), &exponent);
  return std::ldexp(1.0, fraction == 0.5 ? exponent - 1 : exponent);
}

Bytes doubled_to(Bytes size, Bytes first) { return std::max(first, Bytes(power_of_two_above(size.value))); }

/// A record never spans two pages.
Bytes in_pages(double records, Bytes record, Bytes page) {
  return record > page ? record * records : page * std::ceil(records / std::floor(page / record));
}

TableMemory long_table_memory(const TableContents& contents, double expected_rows) {
  const Bytes entry = contents.row + Bytes(8);
  const double first_slots = power_of_two_above(expected_rows);
  const auto index_for = [&](double keys) { return kSlot * std::max(first_slots, power_of_two_above(2 * keys)); };
  const auto rows_for = [&](double rows) { return doubled_to(entry * rows, MiB); };
  TableMemory memory{rows_for(contents.rows), entry * contents.rows, index_for(contents.keys)};
  const double keys_per_row = contents.rows > 0 ? contents.keys / contents.rows : 0;
  memory.peak = memory.size();
  memory.allocated = memory.row_storage * 2 + memory.index * 2 - kSlot * first_slots;
  if (memory.row_storage > MiB)
    memory.peak =
        std::max(memory.peak, memory.row_storage * 1.5 + index_for(memory.row_storage / entry / 2 * keys_per_row));
  if (memory.index > kSlot * first_slots)
    memory.peak = std::max(memory.peak, memory.index * 1.5 + rows_for(memory.index / kSlot / 4 / keys_per_row));
  // Keys that are close together get a plain array in place of the hash index.
  if (contents.key_span < std::max(1024.0, 2 * (memory.index / kSlot))) {
    memory.index = Bytes(8 * (contents.key_span + 1));
    memory.allocated += memory.index;
  }
  return memory;
}

TableMemory bytes_table_memory(const TableContents& contents, double expected_rows, Bytes page) {
  const Bytes entry = Bytes(16) + contents.key_row + contents.row;
  const Bytes first_index = kSlot * std::max(64.0, power_of_two_above(std::floor(1.5 * expected_rows) + 1));
  TableMemory memory{in_pages(contents.rows, entry, page), entry * contents.rows,
                     doubled_to(kSlot * (2 * contents.keys + 1), first_index)};
  memory.peak = memory.size();
  memory.allocated = memory.size() + memory.index - first_index;
  if (memory.index > first_index) {
    memory.peak =
        std::max(memory.peak,
                 memory.index * 1.5 + in_pages(memory.index / kSlot / 4 * contents.rows / contents.keys, entry, page));
  }
  return memory;
}

}  // namespace

MemoryPool::MemoryPool(const Conf& conf, Bytes heap_size, int cores)
    : heap(heap_size), unified((heap - kReservedHeap) * conf.get(spark::kMemoryFraction)) {
  const double storage_fraction = conf.get(spark::kStorageFraction);
  protected_storage = unified * storage_fraction;
  if (conf.get(spark::kOffHeapEnabled)) off_heap = conf.get(spark::kOffHeapSize);
  const Bytes for_execution = (off_heap.value > 0 ? off_heap : unified) * (1 - storage_fraction);
  page = conf.get(spark::kPageSize).value_or(std::min(doubled_to(for_execution / cores / 16, MiB), MiB * 64));
}

Bytes MemoryPool::execution(Bytes storage) const {
  return off_heap.value > 0 ? off_heap : unified - std::min(storage, protected_storage);
}

Bytes SorterLayout::memory(double records, Bytes page) const {
  return in_pages(records, record, page) + doubled_to(pointer_space * records, kFirstPointerArray);
}

double SorterLayout::capacity(Bytes available, Bytes page) const {
  const Bytes unit = std::max(page, record);
  const double per_page = std::floor(unit / record);
  // Every array up to a quarter of the memory, less a page, can double as soon as it fills, if pages last that long.
  Bytes array = doubled_to((available - unit) / (4 * (1 + record / pointer_space)) / 2, kFirstPointerArray);
  for (;; array = array * 2) {
    const double in_memory = std::floor((available - array) / unit) * per_page;
    const double in_array = std::floor(array / pointer_space);
    if (in_memory <= in_array) return std::max(in_memory, 0.0);
    if (in_pages(in_array, record, page) + array * 3 > available) return in_array;
  }
}

TableMemory table_memory(const TableContents& contents, double expected_rows, Bytes page) {
  return contents.has_long_key ? long_table_memory(contents, expected_rows)
                               : bytes_table_memory(contents, expected_rows, page);
}

std::string setting_above(Bytes needed) {
  constexpr double kRoom = 1.3;  // enough to leave the last fifth of a limit, where advice warns
  const Bytes wanted = needed * kRoom;
  return wanted > GiB * 4 ? fmt::format("{:.0f}g", std::ceil(wanted / GiB))
                          : fmt::format("{:.0f}m", std::ceil(wanted / (MiB * 128)) * 128);
}

}  // namespace joinsim::sim
