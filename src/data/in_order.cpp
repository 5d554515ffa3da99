#include "data/in_order.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/parallel.h"

namespace joinsim::data {
namespace {

class OrderedPieces {
 public:
  OrderedPieces(std::size_t pieces, const std::function<Delivery(std::size_t)>& make,
                const std::function<void(double)>& progress)
      : pieces_(pieces), make_(make), progress_(progress) {}

  /// The thread that delivers makes pieces too, whenever the next is not ready.
  void work(bool delivers) {
    std::unique_lock lock(mutex_);
    while (!has_failed_ && (delivers ? delivered_ : started_) < pieces_) {
      if (Delivery& next = waiting_[delivered_ % waiting_.size()]; delivers && next) {
        unlocked(lock, [&] {
          if (progress_) progress_(static_cast<double>(delivered_) / static_cast<double>(pieces_));
          std::exchange(next, {})();
        });
        ++delivered_;
      } else if (started_ < pieces_ && started_ < delivered_ + waiting_.size()) {
        const std::size_t piece = started_++;
        Delivery made;
        unlocked(lock, [&] { made = make_(piece); });
        waiting_[piece % waiting_.size()] = std::move(made);
      } else {
        changed_.wait(lock);
        continue;
      }
      changed_.notify_all();
    }
  }

 private:
  void unlocked(std::unique_lock<std::mutex>& lock, const std::function<void()>& step) {
    lock.unlock();
    try {
      step();
    } catch (...) {
      lock.lock();
      has_failed_ = true;
      changed_.notify_all();
      throw;
    }
    lock.lock();
  }

  std::size_t pieces_, started_ = 0, delivered_ = 0;
  const std::function<Delivery(std::size_t)>& make_;
  const std::function<void(double)>& progress_;
  std::vector<Delivery> waiting_ = std::vector<Delivery>(2 * static_cast<std::size_t>(thread_count()));
  bool has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void make_in_order(std::size_t pieces, const std::function<Delivery(std::size_t)>& make,
                   const std::function<void(double)>& progress) {
  OrderedPieces ordered(pieces, make, progress);
  const std::thread::id caller = std::this_thread::get_id();
  const ProgressWatch unwatched(nullptr);
  parallel_for(std::min<std::size_t>(pieces, thread_count()),
               [&](std::size_t) { ordered.work(std::this_thread::get_id() == caller); });
  ordered.work(true);  // The other threads may have been through all the tasks first.
}

}  // namespace joinsim::data
