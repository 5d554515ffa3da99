#include "sim/query.h"

#include <utility>

namespace joinsim::sim {

void Query::begin() {
  env.prediction.start = cluster_.loop.now();
  at_start_ = cluster_.executors.mark();
}

void Query::end() {
  if (std::exchange(has_ended_, true)) return;
  Prediction& prediction = env.prediction;
  prediction.seconds = cluster_.loop.now() - prediction.start;
  prediction.core_time = cluster_.executors.core_time_since(at_start_);
  prediction.host_time = cluster_.executors.host_time_since(at_start_);
  prediction.peak_executors = cluster_.executors.peak_since(at_start_);
  on_end_();
}

void Query::fail(Outcome outcome, Failure failure) {
  if (has_ended_) return;
  failure.at = cluster_.loop.now();
  env.prediction.outcome = outcome;
  env.prediction.failure = std::move(failure);
  end();
}

void Query::keep_on_driver(Bytes more, Bytes all, const Failure::Cause& cause) {
  if (driver_heap.hold(more) <= driver_heap.limit()) return;
  fail(Outcome::DriverOom, {place::OnDriver{}, cause, std::max(all, driver_heap.in_use()), driver_heap.limit(),
                            "OutOfMemoryError: Java heap space", spark::kDriverMemory.name()});
}

void Query::after(Seconds delay, std::function<void()> action) {
  cluster_.loop.after(delay, [this, action = std::move(action)] {
    if (!has_ended_) action();
  });
}

}  // namespace joinsim::sim
