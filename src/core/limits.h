#pragma once

namespace joinsim {

/// Of one shuffle. Memory and time grow with it.
inline constexpr int kMaxPartitions = 1'000'000;

}  // namespace joinsim
