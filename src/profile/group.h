#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// How many different combinations of `keys` there are in a random `share` of the rows. NULL counts as a value.
double count_groups(const Relation& input, const Attributes& keys, double share = 1);

/// One row for each group in each of `parts` random parts of the input.
Relation grouped(const Relation& input, const Attributes& keys, double parts);

/// Gives plausible values to the aggregates among `output`.
void add_aggregates(Relation& groups, const Relation& input, const Aggregate& aggregate, const Attributes& output);

void add_window_functions(Relation& relation, const Window& window);

}  // namespace joinsim::profile
