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

}  // namespace

NodePtr arrange_windows(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    return node->is<Window>() ? arranged_with_lower_window(without_constant_partitions(node)) : node;
  });
}

}  // namespace joinsim::planner
