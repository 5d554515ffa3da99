#pragma once

#include <functional>

#include "sim/cluster.h"

namespace joinsim::sim {

/// Dynamic allocation: asks for executors while tasks wait, and gives idle ones back (ExecutorAllocationManager).
class DynamicAllocation {
 public:
  DynamicAllocation(Cluster& cluster, const ActiveStages& active, std::function<void()> on_arrival)
      : cluster_(cluster),
        active_(active),
        on_arrival_(std::move(on_arrival)),
        requested_(cluster.executors.expected()) {}

  /// A stage has tasks to give.
  void notice_backlog();
  void release_idle_executors();

  /// Whether it is asking for more, or waiting for those that it asked for.
  [[nodiscard]] bool is_growing() const { return is_asking_ || requested_ > cluster_.executors.alive(); }

 private:
  void ask_for_more(double step);

  Cluster& cluster_;
  const ActiveStages& active_;
  std::function<void()> on_arrival_;
  int requested_;
  bool is_asking_ = false, is_watching_idle_ = false;
};

}  // namespace joinsim::sim
