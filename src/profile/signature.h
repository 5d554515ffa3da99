#pragma once

#include <functional>
#include <set>

#include "plan/node.h"
#include "profile/profile_cache.h"

namespace joinsim::profile {

/// `parts` is what Profiler::set_parts() said of it, and `ignored` has the joins whose runtime filters are left out.
/// `of` gives the signature of another node.
Signature signature_of(const Node& node, double parts, const std::set<int>& ignored,
                       const std::function<SignaturePtr(const NodePtr&)>& of);

}  // namespace joinsim::profile
