#pragma once

#include <functional>
#include <memory>

#include "sim/broadcast_output.h"
#include "sim/scheduler.h"

namespace joinsim::sim {

/// The driver's part in broadcasts: it receives the rows, builds the table and publishes it, within its limits.
class BroadcastBuilder {
 public:
  BroadcastBuilder(Environment& environment, EventLoop& loop, Scheduler& scheduler, const Options& options)
      : env_(environment), conf_(environment.conf), loop_(loop), scheduler_(scheduler), options_(options) {}

  /// Takes over the results of the stage that collects the rows. `then` runs once executors can fetch the table.
  void attach(Stage& stage, const BroadcastOutput& output, std::function<void()> then);

  /// Starts the timer that Spark keeps when AQE is off. It covers every broadcast that `plan` holds.
  void start_timeout(const NodePtr& plan);

 private:
  struct Job;

  void receive(const std::shared_ptr<Job>& job, Bytes result);
  void build_when_collected(const std::shared_ptr<Job>& job);
  void publish(const std::shared_ptr<Job>& job);
  void spend(const Job& job, const model::Work& work, double part, std::function<void()> then);
  void fail(Outcome outcome, const std::string& cause, Bytes needed, Bytes available, const char* log_text,
            const char* setting);
  void note_size(const char* what, Bytes used, Bytes limit, Outcome beyond, const char* setting);

  Environment& env_;
  const Conf& conf_;
  EventLoop& loop_;
  Scheduler& scheduler_;
  const Options& options_;
  Bytes held_;  // on the driver's heap
  int unpublished_ = 0;
  std::optional<Seconds> timer_start_;
};

}  // namespace joinsim::sim
