#pragma once

#include "plan/node.h"

namespace joinsim {

struct JoinKeys {
  Exprs left, right;
  ExprPtr residual;

  [[nodiscard]] const Exprs& of(Side side) const { return side == Side::Left ? left : right; }
};

/// Splits a logical join's condition into pairs of equal keys and the rest (ExtractEquiJoinKeys).
JoinKeys split_join_keys(const Node& join);

/// The one pair of keys of a single-column NOT IN, or nothing (ExtractSingleColumnNullAwareAntiJoin).
std::optional<JoinKeys> null_aware_keys(const Node& join);

/// Whether the key is cast to a float or a double that cannot tell all values of its own type apart.
bool is_cast_with_loss(const ExprPtr& key);

bool can_broadcast_side(JoinType type, Side side);
bool can_hash_side(JoinType type, Side side);

inline std::optional<Strategy>& hint_on(Join& join, Side side) {
  return side == Side::Left ? join.left_hint : join.right_hint;
}
inline std::optional<Strategy> hint_on(const Join& join, Side side) {
  return side == Side::Left ? join.left_hint : join.right_hint;
}

}  // namespace joinsim
