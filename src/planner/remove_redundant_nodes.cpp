#include "planner/remove_redundant_nodes.h"

#include <algorithm>

#include "plan/evaluate.h"
#include "planner/estimate.h"

namespace joinsim::planner {
namespace {

/// With `a = 1` in force, other comparisons on `a` have a known result (ConstantPropagation).
/// Spark 3.5 leaves a second equality alone.
bool contradicts_itself(const Exprs& parts, SparkVersion version) {
  for (const auto& equality : parts) {
    if (!equality->calls(Op::Equal) || !equality->args[0]->is<Attribute>() || !equality->args[1]->is<Literal>())
      continue;
    for (const auto& other : parts) {
      if (!is_comparison(other->op()) || !same_expr(other->args[0], equality->args[0]) ||
          !other->args[1]->is<Literal>())
        continue;
      if (other->calls(Op::Equal) && version == SparkVersion::V3_5) continue;
      if (!is_true(joinsim::apply(*other, std::vector{equality->args[1]->value(), other->args[1]->value()}, false)))
        return true;
    }
  }
  return false;
}

NodePtr without_redundant_conditions(const NodePtr& node, SparkVersion version) {
  const Exprs parts = conjuncts(node->as<Filter>()->condition);
  Exprs kept;
  for (const auto& part : parts) {
    if (part->is<Literal>() && !is_true(part->value())) return make_node(Empty{node->output});
    if (!part->is<Literal>() && !(contains_expr(kept, part) && is_deterministic(part))) kept.push_back(part);
  }
  if (contradicts_itself(kept, version)) return make_node(Empty{node->output});
  return kept.size() == parts.size() ? node : filtered(kept, node->child());
}

/// An order that nothing above can see (EliminateSorts).
NodePtr without_order(const NodePtr& node) {
  if (node->is<Sort>()) return without_order(node->child());
  return node->is<Project, Filter>() ? map_children(node, without_order) : node;
}

}  // namespace

NodePtr remove_redundant_nodes(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (node->is<Filter>()) return without_redundant_conditions(node, context.conf.version());
    if (const auto* limit = node->as<Limit>(); limit != nullptr && limit->rows == 0)
      return make_node(Empty{node->output});
    if (const auto* aggregate = node->as<Aggregate>()) {
      if (aggregate->aggregates.empty() && is_unique_on(node->child(), columns(aggregate->keys)))
        return projected(node->output, node->child());
    }
    if (node->is<Exchange>() && node->child()->is<Exchange, Coalesce, Sort>())
      return with_children(node, node->child()->children);
    return node->is<Join, Aggregate, Sort>() ? map_children(node, without_order) : node;
  });
}

}  // namespace joinsim::planner
