#include "planner/rules.h"

namespace joinsim::planner {
namespace {

/// Removes from `parts`, and returns, the deterministic ones that pass `test`.
template <typename Test>
Exprs take_movable(Exprs& parts, Test test) {
  const auto taken = std::stable_partition(parts.begin(), parts.end(),
                                           [&](const ExprPtr& part) { return !is_deterministic(part) || !test(part); });
  Exprs result(taken, parts.end());
  parts.erase(taken, parts.end());
  return result;
}

Exprs take_reading(Exprs& parts, const Attributes& available) {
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
    if (accepts_on(join.type, side)) child = filtered(take_reading(parts, child->output), child);
  }
  if (children == node->children) return node;
  join.condition = conjunction(parts);
  return make_node(std::move(join), std::move(children));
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
  if (const auto* project = child->as<Project>()) {
    const ExprPtr restated = restated_beneath(condition, *project);
    return restated ? with_children(child, {make_node(Filter{restated}, {child->child()})}) : filter;
  }
  if (child->is<Union>()) {
    const ExprPtr moved = conjunction(take_movable(parts, [](const ExprPtr& part) { return !has_subquery(part); }));
    if (!moved) return filter;
    return filtered(parts, map_children(child, [&](const NodePtr& input) {
                      return filtered({for_union_input(moved, *child, input)}, input);
                    }));
  }
  const Attributes transparent = transparent_columns(*child);
  const Exprs moved = transparent.empty() ? Exprs() : take_reading(parts, transparent);
  return moved.empty() ? filter : filtered(parts, with_children(child, {filtered(moved, child->child())}));
}

/// The strongest condition on `ids` alone that `condition` implies, or null.
ExprPtr implied_on(const ExprPtr& condition, const IdSet& ids) {
  if (!condition->calls(Op::And, Op::Or)) return reads_only(condition, ids) ? condition : nullptr;
  Exprs parts{implied_on(condition->args[0], ids), implied_on(condition->args[1], ids)};
  if (std::erase(parts, nullptr) > 0) return condition->calls(Op::And) ? conjunction(parts) : nullptr;
  return predicate(condition->op(), std::move(parts));
}

}  // namespace

ExprPtr restated_beneath(const ExprPtr& condition, const Project& project) {
  const bool is_stable = std::ranges::all_of(project.items, is_deterministic, &NamedExpr::expr);
  return is_stable ? substitute_if_compact(condition, project.items) : nullptr;
}

Attributes transparent_columns(const Node& node) {
  return match<Attributes>(
      node.op, [](const Aggregate& aggregate) { return aggregate.keys; },
      [](const Window& window) {
        Attributes keys;
        for (const auto& key : window.partition_by) {
          if (key->is<Attribute>()) keys.push_back(key->column());
        }
        return keys;
      },
      [&](const OneOf<Sort, Exchange, Coalesce, Generate> auto&) { return node.child()->output; },
      [](const OneOf<Scan, Filter, Project, Join, Expand, Limit, Union, GroupLimit, PythonEval, Write, Opaque, Empty,
                     Hint, Broadcast, QueryStage, ShuffleRead, Planned> auto&) { return Attributes(); });
}

ExprPtr for_union_input(const ExprPtr& expr, const Node& all, const NodePtr& input) {
  std::vector<NamedExpr> definitions;
  for (std::size_t i = 0; i < all.output.size(); ++i) definitions.push_back({column(input->output[i]), all.output[i]});
  return substitute(expr, definitions);
}

NodePtr push_down_predicates(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_down(plan, [](const NodePtr& node) {
    const NodePtr result = node->is<Filter>() ? filter_down(node) : node;
    return result->is<Join>() ? condition_into_inputs(result) : result;
  });
}

NodePtr push_extra_predicates(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    const auto* join = node->as<Join>();
    if (join == nullptr || !join->condition) return node;
    return map_children(node, [&](const NodePtr& child) {
      if (!accepts_on(join->type, child == node->child() ? Side::Left : Side::Right)) return child;
      const ExprPtr implied = implied_on(join->condition, ids_of(child->output));
      if (!implied || referenced(implied).empty()) return child;
      context.notes.emplace_back(note::FilterImplied{join->number, implied});
      return filtered({implied}, child);
    });
  });
}

}  // namespace joinsim::planner
