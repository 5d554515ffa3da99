#pragma once

#include "function/function.h"

namespace joinsim::entries {

/// What the wall clock shows at a timestamp argument, or at the start of a date.
std::int64_t wall_clock_of(const Invocation& call, std::size_t i);

/// A timestamp argument as an instant. One without a zone is read in the session's.
std::int64_t instant_of(const Invocation& call, std::size_t i);

}  // namespace joinsim::entries
