#pragma once

#include "plan/node.h"
#include "profile/group.h"

namespace joinsim::profile {

using ValuesOf = std::function<DistributionPtr(const ExprPtr& argument)>;

/// The values of an aggregate's argument over its input.
Distribution argument_values(const Relation& input, const ExprPtr& argument, Context& context);

/// Gives `groups` a column for each result and each state among `output`. Each group has rows of its input, or the
/// share 1 / `parts` of them.
void add_aggregates(Relation& groups, const Grouping& grouping, const Aggregate& aggregate, const Attributes& output,
                    double parts, const ValuesOf& values_of);

void add_window_functions(Relation& relation, const Window& window, Context& context);

}  // namespace joinsim::profile
