#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include "core/resources.h"
#include "core/thread_pool.h"

namespace joinsim {
namespace {

thread_local const ProgressWatch::Report* watching_report = nullptr;

class ParallelLoop {
 public:
  ParallelLoop(std::size_t tasks, std::size_t threads, const std::function<void(std::size_t)>& run)
      : tasks_(tasks), stride_(std::clamp<std::size_t>(tasks / (32 * threads), 1, 16)), run_(run) {}

  /// Takes several neighbouring tasks at a time, which keeps each thread's reads and writes sequential.
  void work() {
    const ProgressWatch::Report* const report = watching_report;
    const ProgressWatch inner_loops(nullptr);
    for (std::size_t first = 0; (first = next_.fetch_add(stride_)) < tasks_;) {
      std::size_t task = first;
      try {
        if (report != nullptr && *report) (*report)(static_cast<double>(first) / static_cast<double>(tasks_));
        for (; task < std::min(first + stride_, tasks_); ++task) run_(task);
      } catch (...) {
        next_ = tasks_;
        const std::lock_guard lock(mutex_);
        if (!error_ || task < failed_task_) error_ = std::current_exception(), failed_task_ = task;
      }
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::size_t tasks_, stride_;
  const std::function<void(std::size_t)>& run_;
  std::atomic<std::size_t> next_{0};
  std::mutex mutex_;
  std::exception_ptr error_;
  std::size_t failed_task_ = 0;
};

}  // namespace

void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& run) {
  Resources& resources = Resources::current();
  ParallelLoop loop(tasks, resources.threads().size(), run);
  const auto work = [&] {
    const UseResources use(resources);
    loop.work();
  };
  tasks > 1 ? resources.threads().share(work) : work();
  loop.rethrow();
}

int thread_count() { return Resources::current().threads().size(); }

ProgressWatch::ProgressWatch(Report report)
    : report_(std::move(report)), before_(std::exchange(watching_report, &report_)) {}

ProgressWatch::~ProgressWatch() { watching_report = before_; }

}  // namespace joinsim
