#include "planner/push_down_predicates.h"

#include <algorithm>

#include "planner/restate.h"

namespace joinsim::planner {
namespace {

/// Removes from `parts`, and returns, the deterministic ones that pass `test`.
template <typename Test>
Exprs take_movable(Exprs& parts, Test test) {
  Exprs taken, left;
  for (ExprPtr& part : parts) (is_deterministic(part) && test(part) ? taken : left).push_back(std::move(part));
  parts = std::move(left);
  return taken;
}

Exprs take_reading(Exprs& parts, const Attributes& available) {
  if (parts.empty()) return {};
  const IdSet ids = ids_of(available);
  return take_movable(parts, [&](const ExprPtr& part) { return reads_only(part, ids); });
}

bool accepts_where(JoinType type, Side side) {
  return !preserves(type, opposite(side)) && (side == Side::Left || !is_left_existence(type));
}

bool accepts_on(JoinType type, Side side) { return !preserves(type, side); }

NodePtr filter_into_join(const NodePtr& filter, Exprs parts) {
  const NodePtr& node = filter->child();
  Join join = *node->as<Join>();
  const std::size_t count = parts.size();
  std::vector<NodePtr> children = node->children;
  for (const Side side : {Side::Left, Side::Right}) {
    NodePtr& child = children[position_of(side)];
    if (accepts_where(join.type, side)) child = filtered(take_reading(parts, child->output), child);
  }
  if (join.type == JoinType::Inner) {
    Exprs condition = take_movable(parts, [](const ExprPtr& part) { return !has_subquery(part); });
    for (const auto& part : conjuncts(join.condition)) {
      if (!contains_expr(condition, part)) condition.push_back(part);
    }
    join.condition = conjunction(condition);
  }
  return parts.size() == count ? filter : filtered(parts, make_node(std::move(join), std::move(children)));
}

NodePtr condition_into_inputs(const NodePtr& node) {
  Join join = *node->as<Join>();
  Exprs parts = conjuncts(join.condition);
  std::vector<NodePtr> children = node->children;
  for (const Side side : {Side::Left, Side::Right}) {
    NodePtr& child = children[position_of(side)];
    if (accepts_on(join.type, side) && !join.is_single) child = filtered(take_reading(parts, child->output), child);
  }
  if (children == node->children) return node;
  join.condition = conjunction(parts);
  return make_node(std::move(join), std::move(children));
}

/// Only tests of the keys pass, and they go beneath the aggregate.
NodePtr filter_into_groups(const NodePtr& filter, Exprs parts) {
  const NodePtr& results = filter->child();
  const NodePtr& aggregate = results->child();
  const IdSet keys = ids_of(aggregate->as<Aggregate>()->keys);
  Exprs moved;
  take_movable(parts, [&](const ExprPtr& part) {
    const ExprPtr restated = keys.empty() ? nullptr : restated_beneath(part, *results->as<Project>());
    const bool passes = restated && reads_only(restated, keys);
    if (passes) moved.push_back(restated);
    return passes;
  });
  if (moved.empty()) return filter;
  return filtered(parts, with_children(results, {with_children(aggregate, {filtered(moved, aggregate->child())})}));
}

NodePtr filter_down(const NodePtr& filter) {
  const NodePtr& child = filter->child();
  const ExprPtr& condition = filter->as<Filter>()->condition;
  Exprs parts = conjuncts(condition);
  if (child->is<Join>()) return filter_into_join(filter, std::move(parts));
  if (const auto* below = child->as<Filter>()) {
    if (!is_deterministic(below->condition)) return filter;
    Exprs merged = conjuncts(below->condition);
    const Exprs moved = take_movable(parts, [](const ExprPtr&) { return true; });
    for (const auto& part : moved) {
      if (!contains_expr(merged, part)) merged.push_back(part);
    }
    return moved.empty() ? filter : filtered(parts, filter_down(filtered(merged, child->child())));
  }
  if (lists_results(*child)) return filter_into_groups(filter, std::move(parts));
  if (const auto* project = child->as<Project>()) {
    const ExprPtr restated = restated_beneath(condition, *project);
    return restated ? with_children(child, {make_node(Filter{restated}, {child->child()})}) : filter;
  }
  if (child->is<Union>()) {
    const ExprPtr moved = conjunction(take_movable(parts, [](const ExprPtr&) { return true; }));
    if (!moved) return filter;
    return filtered(parts, map_children(child, [&](const NodePtr& input) {
                      return filtered({for_union_input(moved, *child, input)}, input);
                    }));
  }
  const Attributes transparent = transparent_columns(*child);
  const Exprs moved = transparent.empty() ? Exprs() : take_reading(parts, transparent);
  return moved.empty() ? filter : filtered(parts, with_children(child, {filtered(moved, child->child())}));
}

}  // namespace

NodePtr push_down_predicates(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_down(plan, [](const NodePtr& node) {
    const NodePtr result = node->is<Filter>() ? filter_down(node) : node;
    return result->is<Join>() ? condition_into_inputs(result) : result;
  });
}

}  // namespace joinsim::planner
