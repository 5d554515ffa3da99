#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// Each projection keeps slices of its own, so that the NULLs of one grouping set stay together.
Relation expanded(Relation input, const Expand& expand, Context& context);

}  // namespace joinsim::profile
