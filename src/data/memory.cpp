#include "data/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>

namespace joinsim::data {
namespace {

// The sanitizers must see each buffer by itself.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::size_t kSmallestInArena = std::numeric_limits<std::size_t>::max();
#else
constexpr std::size_t kSmallestInArena = 48 << 10;
#endif
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kRegionBytes = std::size_t{4} << 30;
constexpr double kUsableShareOfFree = 0.8;

Bytes free_memory() {
  double bytes = 4 * GiB.value;
  std::ifstream info("/proc/meminfo");
  for (std::string word; info >> word;) {
    if (word == "MemAvailable:" && info >> bytes) bytes *= KiB.value;
  }
  if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) bytes = std::min(bytes, container);
  return Bytes(bytes);
}

std::atomic<double>& limit_bytes() {
  static std::atomic<double> limit{default_memory_limit().value};
  return limit;
}

std::atomic<std::size_t> bytes_in_use{0};

/// A virtual machine with free page reporting hands each free huge page back to its host, and touching one again then
/// takes several times as long as touching its 512 small pages.
bool huge_pages_pay() {
  constexpr long kHugePageOrder = 9;
  long order = -1;
  const bool is_known =
      static_cast<bool>(std::ifstream("/sys/module/page_reporting/parameters/page_reporting_order") >> order);
  return !is_known || order < 0 || order > kHugePageOrder;
}

/// First fit over large mappings, which keeps reusing the pages that are already resident.
class Arena {
 public:
  std::byte* take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto gap = std::ranges::find_if(gaps_, [&](const auto& candidate) { return candidate.second >= bytes; });
    if (gap == gaps_.end()) gap = map_region(bytes);
    const auto [start, size] = *gap;
    gaps_.erase(gap);
    if (size > bytes) gaps_.emplace(start + bytes, size - bytes);
    return start;
  }

  void give_back(std::byte* start, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto gap = gaps_.emplace(start, bytes).first;
    join_next(gap);
    if (gap != gaps_.begin()) join_next(std::prev(gap));
  }

 private:
  using Gaps = std::map<std::byte*, std::size_t>;

  Gaps::iterator map_region(std::size_t bytes) {
    for (const std::size_t size : {std::max(bytes, kRegionBytes), bytes}) {
      void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (start == MAP_FAILED) continue;
      if (huge_pages_pay()) madvise(start, size, MADV_HUGEPAGE);
      return gaps_.emplace(static_cast<std::byte*>(start), size).first;
    }
    throw std::bad_alloc();
  }

  void join_next(Gaps::iterator gap) {
    const auto next = std::next(gap);
    if (next == gaps_.end() || gap->first + gap->second != next->first) return;
    gap->second += next->second;
    gaps_.erase(next);
  }

  std::mutex mutex_;
  Gaps gaps_;
};

/// Never destroyed, because static objects hold buffers.
Arena& arena() {
  static auto* const instance = new Arena;
  return *instance;
}

}  // namespace

OutOfMemory::OutOfMemory(const std::string& what_needs, Bytes needed_bytes, const std::string& fix)
    : InputError("",
                 fmt::format("{} {} of memory, and the limit is {}", what_needs, format_size(needed_bytes),
                             format_size(memory_limit())),
                 fix),
      needed(needed_bytes) {}

Bytes default_memory_limit() {
  static const Bytes limit = free_memory() * kUsableShareOfFree;
  return limit;
}

Bytes memory_limit() { return Bytes(limit_bytes()); }
void set_memory_limit(Bytes limit) { limit_bytes() = limit.value; }
Bytes memory_in_use() { return Bytes(static_cast<double>(bytes_in_use)); }

Buffer allocate(std::size_t bytes) {
  const Bytes total = memory_in_use() + Bytes(static_cast<double>(bytes));
  if (total > memory_limit()) throw OutOfMemory("the rows need at least", total, "Use fewer rows or columns");
  const bool in_arena = bytes >= kSmallestInArena;
  if (in_arena) bytes = (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
  std::byte* const start = in_arena ? arena().take(bytes) : new std::byte[bytes];
  bytes_in_use += bytes;
  return {start, [bytes, in_arena](std::byte* freed) {
            bytes_in_use -= bytes;
            in_arena ? arena().give_back(freed, bytes) : delete[] freed;
          }};
}

}  // namespace joinsim::data
