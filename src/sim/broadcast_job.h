#pragma once

#include <functional>
#include <memory>

#include "sim/broadcast_output.h"
#include "sim/query.h"

namespace joinsim::sim {

/// The driver's part in one query's broadcasts: it receives the rows, builds the table and publishes it, within its
/// limits.
class BroadcastBuilder {
 public:
  BroadcastBuilder(Cluster& cluster, Query& query)
      : cluster_(cluster), query_(query), env_(query.env), conf_(query.env.conf) {}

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
  void fail(Outcome outcome, Failure::Cause cause, Bytes needed, Bytes available, const char* log_text,
            const Setting* setting);
  void note_size(Resource what, Bytes used, const Key<Bytes>& limit);

  Cluster& cluster_;
  Query& query_;
  Environment& env_;
  const Conf& conf_;
  int unpublished_ = 0;
  std::optional<Seconds> timer_start_;
};

}  // namespace joinsim::sim
