#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/units.h"

namespace joinsim {

/// Most of the memory that is free now.
Bytes default_memory_limit();

/// Buffers that are counted together. Large ones are reused once freed, since a page fault costs more than a join
/// spends on the rows of that page. The pool lives until its last buffer is freed.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  explicit MemoryPool(Bytes limit) : limit_(limit) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// What those who allocate hold `in_use` to.
  [[nodiscard]] Bytes limit() const { return limit_; }
  [[nodiscard]] Bytes in_use() const { return Bytes(static_cast<double>(bytes_in_use_)); }

  /// Uninitialised.
  std::shared_ptr<std::byte> allocate(std::size_t bytes);

 private:
  using Gaps = std::map<std::byte*, std::size_t>;

  std::byte* take(std::size_t bytes);
  void give_back(std::byte* start, std::size_t bytes);
  Gaps::iterator map_region(std::size_t bytes);
  void join_next(Gaps::iterator gap);

  Bytes limit_;
  std::atomic<std::size_t> bytes_in_use_{0};
  std::mutex mutex_;
  std::vector<std::span<std::byte>> regions_;
  Gaps gaps_;
};

}  // namespace joinsim
