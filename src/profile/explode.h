#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

Relation exploded(const Relation& input, const Generate& generate, Context& context);

}  // namespace joinsim::profile
