#include "planner/push_extra_predicates.h"

#include "planner/push_down_predicates.h"
#include "planner/restate.h"

namespace joinsim::planner {

NodePtr push_extra_predicates(const NodePtr& plan, RuleContext& context) {
  return transform_down(plan, [&](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || !join->condition) return node;
    return map_children(node, [&](const NodePtr& child) {
      if (preserves(join->type, child == node->child() ? Side::Left : Side::Right)) return child;
      const ExprPtr implied = implied_on(join->condition, ids_of(child->output));
      if (!implied || referenced(implied).empty()) return child;
      context.notes.emplace_back(note::FilterImplied{join->number, implied});
      // It may become the condition of a join beneath, and imply more there.
      return push_down_predicates(filtered({implied}, child), context);
    });
  });
}

}  // namespace joinsim::planner
