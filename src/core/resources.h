#pragma once

#include <memory>
#include <optional>

#include "core/units.h"

namespace joinsim {

class MemoryPool;
class ThreadPool;

/// The threads and the memory that one session works with. Loops and buffers deep in the executor find them through
/// their thread, so that no signature has to carry them.
class Resources {
 public:
  /// 0 threads is one for each core. With no limit, the memory is most of what is free.
  explicit Resources(int threads, std::optional<Bytes> memory_limit = std::nullopt);
  ~Resources();

  /// Those that this thread has in use. A thread with none works alone, in memory of its own.
  static Resources& current();

  [[nodiscard]] ThreadPool& threads() const { return *threads_; }
  [[nodiscard]] MemoryPool& memory() const { return *memory_; }

 private:
  std::unique_ptr<ThreadPool> threads_;
  std::shared_ptr<MemoryPool> memory_;
};

/// While it lives, these are the current resources of the thread that made it.
class UseResources {
 public:
  explicit UseResources(Resources& resources);
  /// New ones, which end with it.
  explicit UseResources(int threads, std::optional<Bytes> memory_limit = std::nullopt);
  UseResources(const UseResources&) = delete;
  UseResources& operator=(const UseResources&) = delete;
  ~UseResources();

 private:
  std::unique_ptr<Resources> own_;
  Resources* before_;
};

}  // namespace joinsim
