#include "planner/arrange_windows.h"

#include <algorithm>

namespace joinsim::planner {
namespace {

bool same_partitions_and_order(const Window& a, const Window& b) {
  const auto same_key = [](const SortKey& x, const SortKey& y) {
    return same_expr(x.expr, y.expr) && x.ascending == y.ascending && x.nulls_first == y.nulls_first;
  };
  return std::ranges::equal(a.partition_by, b.partition_by, same_expr) &&
         std::ranges::equal(a.order_by, b.order_by, same_key);
}

bool has_only_some_keys_of(const Window& upper, const Window& lower) {
  return upper.partition_by.size() < lower.partition_by.size() &&
         std::ranges::all_of(upper.partition_by,
                             [&](const ExprPtr& key) { return contains_expr(lower.partition_by, key); });
}

NodePtr without_constant_partitions(const NodePtr& node) {
  const auto is_constant = [](const ExprPtr& key) { return key->is<Literal>(); };
  if (std::ranges::none_of(node->as<Window>()->partition_by, is_constant)) return node;
  Window window = *node->as<Window>();
  std::erase_if(window.partition_by, is_constant);
  return with_operator(node, std::move(window));
}

NodePtr arranged_with_lower_window(const NodePtr& node) {
  const auto* between = node->child()->as<Project>();
  const NodePtr& below = between != nullptr ? node->child()->child() : node->child();
  if (!below->is<Window>()) return node;
  const Window &upper = *node->as<Window>(), &lower = *below->as<Window>();
  const IdSet input = ids_of(below->child()->output);
  const auto can_move = [&](const ExprPtr& expr) { return is_deterministic(expr) && reads_only(expr, input); };
  if (!std::ranges::all_of(expressions_of(*node), can_move)) return node;

  NodePtr both;
  if (same_partitions_and_order(upper, lower)) {
    Window merged = lower;
    merged.functions.insert(merged.functions.end(), upper.functions.begin(), upper.functions.end());
    both = with_operator(below, std::move(merged));
  } else if (has_only_some_keys_of(upper, lower) && std::ranges::all_of(expressions_of(*below), is_deterministic)) {
    both = with_children(below, {with_children(node, below->children)});
  } else {
    return node;
  }
  if (between == nullptr) return projected(node->output, both);
  Project above = *between;
  for (const NamedExpr& item : upper.functions) above.items.push_back({column(item.as), item.as});
  return make_node(std::move(above), {both});
}

/// Moves the items of `list` that need no window to beneath the lowest one.
NodePtr with_items_computed(const NodePtr& node, Project& list) {
  if (node->is<Window>()) return with_children(node, {with_items_computed(node->child(), list)});
  const IdSet available = ids_of(node->output);
  Project early{pass_through(node->output)};
  for (NamedExpr& item : list.items) {
    if (available.contains(item.as.id) || has_subquery(item.expr) || !reads_only(item.expr, available)) continue;
    if (std::ranges::find(early.items, item.as, &NamedExpr::as) == early.items.end()) early.items.push_back(item);
    item.expr = column(item.as);
  }
  return early.items.size() == node->output.size() ? node : make_node(std::move(early), {node});
}

}  // namespace

NodePtr compute_beneath_windows(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    if (!node->is<Project>() || !node->child()->is<Window>()) return node;
    Project list = *node->as<Project>();
    const NodePtr windows = with_items_computed(node->child(), list);
    return windows == node->child() ? node : make_node(std::move(list), {windows});
  });
}

NodePtr arrange_windows(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    return node->is<Window>() ? arranged_with_lower_window(without_constant_partitions(node)) : node;
  });
}

}  // namespace joinsim::planner
