#pragma once

#include <vector>

#include "plan/node.h"

// A run of inner joins, taken apart so that it can be put together in another order.
namespace joinsim::planner {

/// One input of a run of inner joins, and the join that brought it in.
struct JoinInput {
  NodePtr plan;
  int number = 0;
  bool is_cross = false;
};

struct InnerRun {
  std::vector<JoinInput> inputs;
  Exprs conditions;
};

/// The node's join, if it is an inner one with no hint.
const Join* as_reorderable(const NodePtr& node);

void add_conditions(const ExprPtr& condition, InnerRun& run);

/// The two sides of a join that is yet to be made.
class Link {
 public:
  Link(IdSet left, const NodePtr& right);

  /// Whether the condition reads both sides, and nothing else.
  [[nodiscard]] bool is_made_by(const ExprPtr& condition) const;

 private:
  IdSet left_, right_, both_;
};

/// Joins `right` on whichever of `conditions` link it to `left`, and removes them.
NodePtr joined_on(const NodePtr& left, const JoinInput& right, Exprs& conditions);

}  // namespace joinsim::planner
