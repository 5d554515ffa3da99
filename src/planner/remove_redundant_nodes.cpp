#include "planner/remove_redundant_nodes.h"

#include "planner/join_selection.h"

namespace joinsim::planner {
namespace {

NodePtr without_redundant_conditions(const NodePtr& node) {
  const Exprs parts = conjuncts(node->as<Filter>()->condition);
  Exprs kept;
  for (const auto& part : parts) {
    if (part->is<Literal>() && !is_true(part->value())) return make_node(Empty{node->output});
    if (!part->is<Literal>() && !(contains_expr(kept, part) && is_deterministic(part))) kept.push_back(part);
  }
  return kept.size() == parts.size() ? node : filtered(kept, node->child());
}

NodePtr without_overridden_layout(const NodePtr& node, const Conf& conf) {
  const NodePtr& child = node->child();
  const auto *upper = node->as<Exchange>(), *lower = child->as<Exchange>();
  const bool rebalances = upper != nullptr && upper->origin == Exchange::Origin::Rebalance;
  if (lower != nullptr && lower->origin == Exchange::Origin::Rebalance && !rebalances) return node;
  if (upper == nullptr && lower != nullptr) {
    const int count = lower->partitioning.count > 0 ? lower->partitioning.count : shuffle_partitions(conf);
    return node->as<Coalesce>()->partitions >= count ? child : node;
  }
  const auto* sort = child->as<Sort>();
  const bool loses_order =
      sort != nullptr && (rebalances || (sort->global && upper != nullptr && !upper->partitioning.keys.empty()));
  return loses_order || child->is<Exchange, Coalesce>() ? with_children(node, child->children) : node;
}

}  // namespace

NodePtr remove_redundant_nodes(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (node->is<Filter>()) return without_redundant_conditions(node);
    return node->is<Exchange, Coalesce>() ? without_overridden_layout(node, context.conf) : node;
  });
}

}  // namespace joinsim::planner
