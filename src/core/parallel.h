#pragma once

#include <cstddef>
#include <functional>

namespace joinsim {

/// Runs tasks 0 to `tasks` - 1 on the threads of the current Resources, or on the caller alone while they are busy. If
/// tasks throw, so does this, with the exception of the lowest.
void parallel_for(std::size_t tasks, const std::function<void(std::size_t task)>& run);

/// How many threads that may be.
int thread_count();

/// While it lives, each parallel_for that this thread starts tells `report`, on this thread, the share that is done.
/// Loops inside such a loop do not. If `report` throws, the loop stops.
class ProgressWatch {
 public:
  using Report = std::function<void(double share_done)>;

  /// `report` may be empty.
  explicit ProgressWatch(Report report);
  ProgressWatch(const ProgressWatch&) = delete;
  ProgressWatch& operator=(const ProgressWatch&) = delete;
  ~ProgressWatch();

 private:
  Report report_;
  const Report* before_;
};

}  // namespace joinsim
