#pragma once

#include <algorithm>

#include "sim/hosts.h"

namespace joinsim::sim {

/// What the queries of one application share of the driver: its link, its heap and the thread that launches tasks.
class Driver {
 public:
  Driver(EventLoop& loop, const scenario::Cluster& hardware) : host(loop, hardware), loop_(loop) {}

  struct Turn {
    Seconds start, end;
  };
  /// Queues this much work for the one thread that launches every task.
  Turn take_turn(Seconds work) {
    const Seconds start = std::max(free_at_, loop_.now());
    free_at_ = start + work;
    return {start, free_at_};
  }

  Host host;
  Bytes held;  // of its heap, by broadcasts and the rows collected for them

 private:
  EventLoop& loop_;
  Seconds free_at_;
};

}  // namespace joinsim::sim
