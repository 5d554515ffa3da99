#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace joinsim {

/// Threads that help one caller at a time. They start when they are first needed.
class ThreadPool {
 public:
  /// `threads` counts the caller. 0 is one for each core.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return size_; }

  /// Calls `work` on this thread, and on each helper that wakes before it returns here; while the pool is busy, on this
  /// thread alone. `work` does not throw.
  void share(const std::function<void()>& work);

 private:
  void announce();
  void help();

  int size_;
  std::atomic<bool> busy_{false}, stopping_{false};
  std::atomic<unsigned> round_{0}, working_{0};
  std::atomic<const std::function<void()>*> work_{nullptr};
  std::vector<std::thread> helpers_;
};

}  // namespace joinsim
