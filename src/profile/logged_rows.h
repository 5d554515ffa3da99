#pragma once

#include <functional>

#include "plan/node.h"
#include "profile/profile_cache.h"

namespace joinsim::profile {

/// A node's rows in a plan that a log measured. Nothing is derived from its expressions: it has the rows that it had,
/// in step with its tables, and its columns keep the values that their tables give them. `parts` is as in
/// Profiler::set_parts.
NodeProfile logged_profile(const NodePtr& node, const std::function<const Relation&(const NodePtr&)>& rows_of,
                           double parts, const scenario::Scenario& scenario);

}  // namespace joinsim::profile
