#pragma once

#include <functional>
#include <optional>

#include "sim/cluster.h"

namespace joinsim::sim {

/// Starts a copy of a slow task on another host (TaskSetManager).
class Speculation {
 public:
  /// `launch` starts the attempt that has been put in a slot.
  Speculation(Cluster& cluster, const ActiveStages& active, std::function<void(std::size_t slot)> launch)
      : cluster_(cluster), conf_(cluster.conf), active_(active), launch_(std::move(launch)) {}

  /// Some slot is free. It looks once an interval, and sleeps for as long as no task can earn a copy.
  void notice_free_slot();

 private:
  void look_at(Seconds time);
  void copy_stragglers();
  [[nodiscard]] std::optional<Seconds> time_to_copy(const Attempt& attempt) const;

  Cluster& cluster_;
  const Conf& conf_;
  const ActiveStages& active_;
  std::function<void(std::size_t)> launch_;
  std::optional<Seconds> next_look_;
  bool wants_slot_ = false;
};

}  // namespace joinsim::sim
