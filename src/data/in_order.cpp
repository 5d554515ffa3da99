#include "data/in_order.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "core/parallel.h"

namespace joinsim::data {
namespace {

class OrderedPieces {
 public:
  OrderedPieces(std::size_t pieces, const PieceStep& make, const PieceStep& take)
      : pieces_(pieces), make_(make), take_(take) {}

  /// The taker makes pieces too, whenever the next is not ready.
  void work(bool is_taker) {
    std::unique_lock lock(mutex_);
    while (!has_failed_ && (is_taker ? taken_ : started_) < pieces_) {
      if (is_taker && is_made_[taken_ % is_made_.size()]) {
        run(take_, taken_, lock);
        is_made_[taken_++ % is_made_.size()] = false;
      } else if (started_ < pieces_ && started_ < taken_ + is_made_.size()) {
        const std::size_t piece = started_++;
        run(make_, piece, lock);
        is_made_[piece % is_made_.size()] = true;
      } else {
        changed_.wait(lock);
        continue;
      }
      changed_.notify_all();
    }
  }

 private:
  void run(const PieceStep& step, std::size_t piece, std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    try {
      step(piece, piece % is_made_.size());
    } catch (...) {
      lock.lock();
      has_failed_ = true;
      changed_.notify_all();
      throw;
    }
    lock.lock();
  }

  std::size_t pieces_, started_ = 0, taken_ = 0;
  const PieceStep &make_, &take_;
  std::vector<char> is_made_ = std::vector<char>(slots_in_order());
  bool has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

std::size_t slots_in_order() { return 3 * static_cast<std::size_t>(thread_count()); }

void make_in_order(std::size_t pieces, const PieceStep& make, const PieceStep& take) {
  OrderedPieces ordered(pieces, make, take);
  const std::thread::id caller = std::this_thread::get_id();
  const ProgressWatch unwatched(nullptr);
  parallel_for(std::min<std::size_t>(pieces, thread_count()),
               [&](std::size_t) { ordered.work(std::this_thread::get_id() == caller); });
  ordered.work(true);  // The other threads may have been through all the tasks first.
}

}  // namespace joinsim::data
