#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/node.h"

namespace joinsim {

struct JoinShape {
  JoinAlgorithm algorithm;
  JoinType type;
  std::optional<Side> build;
  bool skew = false, is_single = false;

  bool operator==(const JoinShape&) const = default;
};

/// What tells two physical plans apart. It does not look inside reused exchanges or subqueries.
struct Shape {
  std::vector<JoinShape> joins;  // children first, left before right
  int exchanges = 0, broadcasts = 0, sorts = 0;

  bool operator==(const Shape&) const = default;
};

Shape shape_of(const NodePtr& physical);

/// Until AQE has matched a pruning filter with its join's broadcast, the filter holds a copy of that broadcast's plan.
/// Spark lists the copy's joins and exchanges too, and so does this.
Shape shape_before_aqe(const NodePtr& physical);

/// The joins in a few words: "BroadcastHashJoin + 2 x SortMergeJoin".
std::string to_string(const Shape& shape);

}  // namespace joinsim
