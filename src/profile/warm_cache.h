#pragma once

#include "plan/node.h"
#include "profile/profile_cache.h"

namespace joinsim::profile {

/// Profiles a physical plan's separate branches of joins side by side. A simulation, which has one thread, then finds
/// them done.
void warm_cache(const NodePtr& plan, const std::shared_ptr<ProfileCache>& cache);

}  // namespace joinsim::profile
