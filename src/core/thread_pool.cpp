#include "core/thread_pool.h"

#include "core/platform.h"

#include <chrono>

namespace joinsim {
namespace {

/// Waking a thread takes longer than a small step of a join, so a waiter stays awake for this long first.
constexpr std::chrono::microseconds kSpinTime{200};

void wait_for_change(const std::atomic<unsigned>& word, unsigned old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (word == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  word.wait(old);
}

}  // namespace

ThreadPool::ThreadPool(int threads) : size_(threads > 0 ? threads : platform::usable_cores()) {}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  announce();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::share(const std::function<void()>& work) {
  if (size_ == 1 || busy_.exchange(true)) return work();
  while (std::ssize(helpers_) + 1 < size_) helpers_.emplace_back([this] { help(); });
  work_ = &work;
  announce();
  work();
  work_ = nullptr;
  for (unsigned inside = 0; (inside = working_) != 0;) wait_for_change(working_, inside);
  busy_ = false;
}

void ThreadPool::announce() {
  ++round_;
  round_.notify_all();
}

void ThreadPool::help() {
  for (unsigned seen = round_; !stopping_; seen = round_) {
    ++working_;
    if (const auto* work = work_.load()) (*work)();
    --working_;
    working_.notify_all();
    wait_for_change(round_, seen);
  }
}

}  // namespace joinsim
