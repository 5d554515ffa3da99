#include "core/memory_pool.h"

#include <algorithm>
#include <fstream>
#include <limits>

#include "core/platform.h"

namespace joinsim {
namespace {

// The sanitizers must see each buffer by itself, and a browser cannot reserve memory without taking it.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__EMSCRIPTEN__)
constexpr std::size_t kSmallestReused = std::numeric_limits<std::size_t>::max();
#else
constexpr std::size_t kSmallestReused = 48 << 10;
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

/// A virtual machine with free page reporting hands each free huge page back to its host, and touching one again then
/// takes several times as long as touching its 512 small pages.
bool huge_pages_pay() {
  constexpr long kHugePageOrder = 9;
  long order = -1;
  const bool is_known =
      static_cast<bool>(std::ifstream("/sys/module/page_reporting/parameters/page_reporting_order") >> order);
  return !is_known || order < 0 || order > kHugePageOrder;
}

}  // namespace

Bytes default_memory_limit() { return free_memory() * kUsableShareOfFree; }

MemoryPool::~MemoryPool() {
  for (const auto region : regions_) platform::release_memory(region);
}

std::shared_ptr<std::byte> MemoryPool::allocate(std::size_t bytes) {
  const bool is_reused = bytes >= kSmallestReused;
  if (is_reused) bytes = (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
  std::byte* const start = is_reused ? take(bytes) : new std::byte[bytes];
  bytes_in_use_ += bytes;
  return {start, [pool = shared_from_this(), bytes, is_reused](std::byte* freed) {
            pool->bytes_in_use_ -= bytes;
            is_reused ? pool->give_back(freed, bytes) : delete[] freed;
          }};
}

/// First fit over large mappings, which keeps reusing the pages that are already resident.
std::byte* MemoryPool::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  auto gap = std::ranges::find_if(gaps_, [&](const auto& candidate) { return candidate.second >= bytes; });
  if (gap == gaps_.end()) gap = map_region(bytes);
  const auto [start, size] = *gap;
  gaps_.erase(gap);
  if (size > bytes) gaps_.emplace(start + bytes, size - bytes);
  return start;
}

void MemoryPool::give_back(std::byte* start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto gap = gaps_.emplace(start, bytes).first;
  join_next(gap);
  if (gap != gaps_.begin()) join_next(std::prev(gap));
}

MemoryPool::Gaps::iterator MemoryPool::map_region(std::size_t bytes) {
  for (const std::size_t size : {std::max(bytes, kRegionBytes), bytes}) {
    const auto region = platform::reserve_memory(size, huge_pages_pay());
    if (region.empty()) continue;
    regions_.push_back(region);
    return gaps_.emplace(regions_.back().data(), size).first;
  }
  throw std::bad_alloc();
}

void MemoryPool::join_next(Gaps::iterator gap) {
  const auto next = std::next(gap);
  if (next == gaps_.end() || gap->first + gap->second != next->first) return;
  gap->second += next->second;
  gaps_.erase(next);
}

}  // namespace joinsim
