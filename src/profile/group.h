#pragma once

#include "plan/node.h"
#include "profile/relation.h"
#include "profile/totals.h"

namespace joinsim::profile {

/// The rows, apart by the keys that are constant in each slice, such as the number of a grouping set or the label of
/// one input of a union. No group spans two sets. Empty if there is only one.
std::vector<Relation> disjoint_sets(const Relation& input, const Attributes& keys);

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
