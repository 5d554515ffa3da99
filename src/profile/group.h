#pragma once

#include "plan/node.h"
#include "profile/relation.h"
#include "profile/totals.h"

namespace joinsim::profile {

/// How many different combinations of `keys` there are in a random `share` of the rows. NULL counts as a value.
double count_groups(const Relation& input, const Attributes& keys, double share = 1);

/// One row for each group in each of `parts` random parts of the input.
Relation grouped(const Relation& input, const Attributes& keys, double parts);

/// How large those groups are, from the smallest up.
std::vector<GroupSizes> group_sizes(const Relation& input, const Attributes& keys, double share = 1);

double largest_group_rows(const Relation& input, const Attributes& keys);

/// Different values among `draws` even draws from `values`.
double different_among(double draws, double values);

}  // namespace joinsim::profile
