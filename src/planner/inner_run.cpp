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

Link::Link(IdSet left, const NodePtr& right) : left_(std::move(left)), right_(ids_of(right->output)), both_(left_) {
  both_.insert(boost::container::ordered_unique_range, right_.begin(), right_.end());
}

bool Link::is_made_by(const ExprPtr& condition) const {
  return reads_only(condition, both_) && !reads_only(condition, left_) && !reads_only(condition, right_);
}

NodePtr joined_on(const NodePtr& left, const JoinInput& right, Exprs& conditions) {
  const Link link(ids_of(left->output), right.plan);
  const auto rest = std::stable_partition(conditions.begin(), conditions.end(), [&](const ExprPtr& part) {
    return !link.is_made_by(part) || !fits_in_join(part);
  });
  const ExprPtr condition = conjunction(Exprs(rest, conditions.end()));
  conditions.erase(rest, conditions.end());
  return make_node(Join{.condition = condition, .number = right.number, .is_cross = right.is_cross},
                   {left, right.plan});
}

}  // namespace joinsim::planner
