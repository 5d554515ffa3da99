#pragma once

#include "plan/node.h"
#include "profile/profiler.h"

namespace joinsim::sim {

/// What a Window does for each of its rows, on average.
struct WindowWork {
  double functions = 0;
  double partitions = 0;
  double frame_rows = 0;  // that are added up again, where a frame's start moves
};

WindowWork window_work(const Node& window, profile::Profiler& profiler);

}  // namespace joinsim::sim
