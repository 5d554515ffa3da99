#include "planner/remove_redundant_aggregates.h"

#include <algorithm>

#include "planner/calls.h"
#include "planner/restate.h"
#include "planner/row_bounds.h"

namespace joinsim::planner {
namespace {

NodePtr without_lower_groups(const NodePtr& upper) {
  const NodePtr& child = upper->child();
  const NodePtr& lower = lists_results(*child) ? child->child() : child;
  if (!lower->is<Aggregate>() || !only_groups(*lower->as<Aggregate>()) || !ignores_duplicates(*upper) ||
      !std::ranges::all_of(expressions_of(*child), is_deterministic))
    return upper;
  return with_children(upper, {lower == child ? lower->child() : with_children(child, lower->children)});
}

NodePtr without_needless_distinct(const NodePtr& node) {
  if (only_groups(*node->as<Aggregate>()))
    return is_unique_on(node->child(), columns(node->output)) ? projected(node->output, node->child()) : node;
  return map_expressions(node, [&](const ExprPtr& call) {
    return is_distinct(*call) && is_unique_on(node->child(), call->args) ? over_all_rows(*call, call->args) : call;
  });
}

}  // namespace

NodePtr remove_redundant_aggregates(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    return node->is<Aggregate>() ? without_needless_distinct(without_lower_groups(node)) : node;
  });
}

}  // namespace joinsim::planner
