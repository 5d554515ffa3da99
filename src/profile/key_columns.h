#pragma once

#include <array>

#include "profile/key_dependence.h"

namespace joinsim::profile {

/// A join's pairs of equal keys, as columns of its two inputs.
class KeyColumns {
 public:
  /// It adds columns to `sides` for keys that are computed.
  KeyColumns(std::array<Relation, 2>& sides, int join_number, Context& context)
      : sides_(sides), join_number_(join_number), context_(context) {}

  void add(const ExprPtr& left, const ExprPtr& right, bool nulls_match);

  KeyPairs pairs;
  /// The share of pairs with equal keys that also pass the equalities which are no keys, as `ts = max(ts)` is none.
  double pass_rate = 1;

 private:
  bool add_parts(const ExprPtr& left, const ExprPtr& right, bool nulls_match);
  bool add_extreme(const std::array<ExprPtr, 2>& exprs);
  [[nodiscard]] bool cannot_be_compared(const KeyPair& key) const;
  void match_by_rank(KeyPair& key);

  std::array<Relation, 2>& sides_;
  int join_number_;
  Context& context_;
};

/// If one column holds the least or greatest value of the other within its group, the chance that they are equal.
std::optional<double> chance_of_extreme(const Column& a, const Column& b);

}  // namespace joinsim::profile
