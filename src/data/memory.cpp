#include "data/memory.h"

#include <fmt/format.h>

#include "core/memory_pool.h"
#include "core/resources.h"

namespace joinsim::data {

OutOfMemory::OutOfMemory(const std::string& what_needs, Bytes needed_bytes, const std::string& fix)
    : InputError("",
                 fmt::format("{} {} of memory, and the limit is {}", what_needs, format_size(needed_bytes),
                             format_size(memory_limit())),
                 fix),
      needed(needed_bytes) {}

Bytes memory_limit() { return Resources::current().memory().limit(); }
Bytes memory_in_use() { return Resources::current().memory().in_use(); }

Buffer allocate(std::size_t bytes) {
  MemoryPool& pool = Resources::current().memory();
  const Bytes total = pool.in_use() + Bytes(static_cast<double>(bytes));
  if (total > pool.limit()) throw OutOfMemory("the rows need at least", total, "Use fewer rows or columns");
  return pool.allocate(bytes);
}

}  // namespace joinsim::data
