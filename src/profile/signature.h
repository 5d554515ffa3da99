#pragma once

#include <functional>
#include <set>

#include "plan/node.h"
#include "profile/profile_cache.h"

namespace joinsim::profile {

/// Stands among the numbers of joins whose runtime filters are ignored, for a change's choice of files.
inline constexpr int kTouchedFiles = -1;

/// `parts` is what Profiler::set_parts() said of it, and `ignored` has the joins whose runtime filters are left out.
/// `of` gives the signature of another node.
Signature signature_of(const Node& node, double parts, const std::set<int>& ignored,
                       const std::function<SignaturePtr(const NodePtr&)>& of);

}  // namespace joinsim::profile
