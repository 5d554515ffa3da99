#include "planner/push_extra_predicates.h"

namespace joinsim::planner {
namespace {

/// The strongest condition on `ids` alone that `condition` implies, or null.
ExprPtr implied_on(const ExprPtr& condition, const IdSet& ids) {
  if (!condition->calls(Op::And, Op::Or)) return reads_only(condition, ids) ? condition : nullptr;
  Exprs parts{implied_on(condition->args[0], ids), implied_on(condition->args[1], ids)};
  if (std::erase(parts, nullptr) > 0) return condition->calls(Op::And) ? conjunction(parts) : nullptr;
  return predicate(condition->op(), std::move(parts));
}

}  // namespace

NodePtr push_extra_predicates(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || !join->condition) return node;
    return map_children(node, [&](const NodePtr& child) {
      if (preserves(join->type, child == node->child() ? Side::Left : Side::Right)) return child;
      const ExprPtr implied = implied_on(join->condition, ids_of(child->output));
      if (!implied || referenced(implied).empty()) return child;
      context.notes.emplace_back(note::FilterImplied{join->number, implied});
      return filtered({implied}, child);
    });
  });
}

}  // namespace joinsim::planner
