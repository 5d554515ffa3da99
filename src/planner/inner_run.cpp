#include "planner/inner_run.h"

#include <algorithm>

namespace joinsim::planner {
namespace {

bool fits_in_join(const ExprPtr& condition) { return is_deterministic(condition) && !has_subquery(condition); }

}  // namespace

const Join* as_reorderable(const NodePtr& node) {
  const auto* join = node->as<Join>();
  return join != nullptr && join->type == JoinType::Inner && !join->left_hint && !join->right_hint ? join : nullptr;
}

void add_conditions(const ExprPtr& condition, InnerRun& run) {
  for (const auto& part : conjuncts(condition)) run.conditions.push_back(part);
}

bool links(const ExprPtr& condition, const NodePtr& left, const NodePtr& right) {
  IdSet both = ids_of(left->output);
  const IdSet right_ids = ids_of(right->output);
  if (reads_only(condition, both) || reads_only(condition, right_ids)) return false;
  both.insert(right_ids.begin(), right_ids.end());
  return reads_only(condition, both);
}

NodePtr joined_on(const NodePtr& left, const JoinInput& right, Exprs& conditions) {
  const auto rest = std::stable_partition(conditions.begin(), conditions.end(), [&](const ExprPtr& part) {
    return !links(part, left, right.plan) || !fits_in_join(part);
  });
  const ExprPtr condition = conjunction(Exprs(rest, conditions.end()));
  conditions.erase(rest, conditions.end());
  return make_node(Join{.condition = condition, .number = right.number, .is_cross = right.is_cross},
                   {left, right.plan});
}

}  // namespace joinsim::planner
