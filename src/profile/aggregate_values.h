#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// Gives `groups` a column for each result and each state among `output`. Each group has rows of `input`, or the
/// share 1 / `parts` of them.
void add_aggregates(Relation& groups, const Relation& input, const Aggregate& aggregate, const Attributes& output,
                    double parts, Context& context);

void add_window_functions(Relation& relation, const Window& window, Context& context);

}  // namespace joinsim::profile
