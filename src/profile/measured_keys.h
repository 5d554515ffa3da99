#pragma once

#include "profile/key_dependence.h"

namespace joinsim::profile {

/// Where the keys are those of a reference between measured tables: how many times more rows meet than the columns'
/// distributions alone would have. It is below 1 if some rows have no partner, and far above for a composite key.
/// Nothing if no reference has those keys.
std::optional<double> measured_boost(const Slice& left, const Slice& right, const KeyPairs& keys);

/// Likewise where both sides have several keys from the same columns of one table, which depend on each other.
double same_columns_boost(const Slice& left, const Slice& right, const KeyPairs& keys);

/// Likewise for a column that is joined to itself, whose rows meet all of their own group.
double measured_self_boost(const scenario::Column& column, double rows);

}  // namespace joinsim::profile
