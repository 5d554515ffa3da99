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
  bool skew = false;

  bool operator==(const JoinShape&) const = default;
};

/// What tells two physical plans apart. It does not look inside reused exchanges or subqueries.
struct Shape {
  std::vector<JoinShape> joins;  // children first, left before right
  int exchanges = 0, broadcasts = 0, sorts = 0;

  bool operator==(const Shape&) const = default;
};

Shape shape_of(const NodePtr& physical);

/// The joins in a few words: "BroadcastHashJoin + 2 x SortMergeJoin".
std::string to_string(const Shape& shape);

}  // namespace joinsim
