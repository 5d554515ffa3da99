#pragma once

#include "profile/relation.h"

// Conditions across columns. Comparisons of sums of columns are integrated exactly over one column and sampled over the
// rest, so that a range condition that keeps one pair in a billion still comes out right. Others are only sampled.
namespace joinsim::profile {

/// The chance that a row of the slice passes every test.
double chance_of_all(const Slice& slice, const Exprs& tests);

/// `pairs` holds the columns of two sides. The chance that a row of one side, whose columns are `own`, passes every
/// test with at least one of `other_rows` rows of the other.
double chance_of_a_partner(const Slice& pairs, const Exprs& tests, const IdSet& own, double other_rows);

}  // namespace joinsim::profile
