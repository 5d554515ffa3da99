#include "data/parallel.h"

#include <sched.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace joinsim::data {
namespace {

/// Waking a thread takes longer than a small step of a join, so a waiter stays awake for this long first.
constexpr std::chrono::microseconds kSpinTime{200};

void wait_for_change(const std::atomic<unsigned>& word, unsigned old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (word == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  word.wait(old);
}

thread_local std::function<void(double)> progress_report;
thread_local int jobs_entered = 0;

class Job {
 public:
  Job(std::size_t tasks, std::size_t threads, const std::function<void(std::size_t)>& run)
      : tasks_(tasks), stride_(std::clamp<std::size_t>(tasks / (32 * threads), 1, 16)), run_(run) {}

  /// Takes several neighbouring tasks at a time, which keeps each thread's reads and writes sequential.
  void work() {
    const bool reports = jobs_entered++ == 0 && progress_report;
    for (std::size_t first = 0; (first = next_.fetch_add(stride_)) < tasks_;) {
      std::size_t task = first;
      try {
        if (reports) progress_report(static_cast<double>(first) / static_cast<double>(tasks_));
        for (; task < std::min(first + stride_, tasks_); ++task) run_(task);
      } catch (...) {
        next_ = tasks_;
        const std::lock_guard lock(mutex_);
        if (!error_ || task < failed_task_) error_ = std::current_exception(), failed_task_ = task;
      }
    }
    --jobs_entered;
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

class Pool {
 public:
  ~Pool() { stop(); }

  void run(Job& job, std::size_t threads) {
    if (busy_.exchange(true)) return job.work();
    if (helpers_.size() + 1 != threads) start(threads - 1);
    job_ = &job;
    announce();
    job.work();
    job_ = nullptr;
    for (unsigned inside = 0; (inside = working_) != 0;) wait_for_change(working_, inside);
    busy_ = false;
  }

 private:
  void announce() {
    ++round_;
    round_.notify_all();
  }

  void start(std::size_t helpers) {
    stop();
    stopping_ = false;
    while (helpers_.size() < helpers) helpers_.emplace_back([this] { help(); });
  }

  void stop() {
    stopping_ = true;
    announce();
    helpers_.clear();
  }

  void help() {
    for (unsigned seen = round_; !stopping_; seen = round_) {
      ++working_;
      if (Job* job = job_) job->work();
      --working_;
      working_.notify_all();
      wait_for_change(round_, seen);
    }
  }

  std::atomic<bool> busy_{false}, stopping_{false};
  std::atomic<unsigned> round_{0}, working_{0};
  std::atomic<Job*> job_{nullptr};
  std::vector<std::jthread> helpers_;
};

std::atomic<int> chosen_threads{0};

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

ProgressWatch::ProgressWatch(std::function<void(double)> report) { progress_report = std::move(report); }
ProgressWatch::~ProgressWatch() { progress_report = nullptr; }

void set_threads(int threads) { chosen_threads = threads; }

int thread_count() {
  static const int cores = usable_cores();
  return chosen_threads > 0 ? chosen_threads.load() : cores;
}

void parallel_for(std::size_t tasks, const std::function<void(std::size_t)>& run) {
  static Pool pool;
  const std::size_t threads = thread_count();
  Job job(tasks, threads, run);
  tasks > 1 && threads > 1 ? pool.run(job, threads) : job.work();
  job.rethrow();
}

}  // namespace joinsim::data
