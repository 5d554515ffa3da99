#pragma once

#include "profile/profiler.h"
#include "sim/prediction.h"

namespace joinsim::sim {

/// The rows and files that a change reaches, which need no run. It leaves out what is written.
ChangeResult reach_of(const std::shared_ptr<const RowChange>& change, profile::Profiler& profiler);

}  // namespace joinsim::sim
