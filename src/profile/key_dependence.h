#pragma once

#include <array>
#include <vector>

#include "profile/overlap.h"
#include "profile/relation.h"

// The ways in which a join's keys are not independent. A boost multiplies the matches that chance alone would give.
namespace joinsim::profile {

/// A pair of key columns, compared as `type`.
struct KeyPair {
  std::array<Attribute, 2> columns;
  DataType type;
  bool nulls_match = false;
};
using KeyPairs = std::vector<KeyPair>;

/// Columns of a composite foreign key: their combinations are rows of the parent.
double reference_boost(const Slice& child, const Slice& parent, const KeyPairs& keys, int child_side);

/// A key that was computed from the columns of a range condition, such as a bin, has already done part of its work.
double residual_boost(const Slice& left, const Slice& right, const KeyPairs& keys, const Exprs& residual);

/// When a table is joined to itself on a drawn column, each row is also sure to meet itself.
double self_match_boost(const Slice& left, const Slice& right, const KeyPairs& keys);

/// How the rows of this side that agree on the first key differ in the others.
Pairing pairing_with(const Slice& slice, int side, const KeyPairs& keys, const scenario::Scenario& scenario);

}  // namespace joinsim::profile
