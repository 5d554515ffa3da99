#include "planner/push_down_limits.h"

#include <algorithm>
#include <cmath>

#include "planner/calls.h"
#include "planner/row_bounds.h"

namespace joinsim::planner {
namespace {

NodePtr limited_in_each_task(double rows, const NodePtr& node) {
  return most_rows_per_partition(node) <= rows ? node : make_node(Limit{rows, Limit::Scope::Local}, {node});
}

/// Whether the join's first rows can be made from any `n` rows of that side.
bool takes_limit(const Join& join, Side side) {
  if (join.is_single || join.type == JoinType::Existence) return false;
  if (!join.condition) return side == Side::Left || !is_left_existence(join.type);
  return join.type == (side == Side::Left ? JoinType::LeftOuter : JoinType::RightOuter);
}

bool ranks_all_rows(const Window& window) {
  return window.partition_by.empty() && !window.order_by.empty() &&
         std::ranges::all_of(window.functions, [](const NamedExpr& item) { return is_rank(*item.expr); });
}

NodePtr with_inputs_limited(double rows, const NodePtr& node, const Conf& conf) {
  if (node->is<Union>())
    return map_children(node, [&](const NodePtr& input) { return limited_in_each_task(rows, input); });
  if (const auto* join = node->as<Join>()) {
    std::vector<NodePtr> inputs = node->children;
    for (const Side side : {Side::Left, Side::Right}) {
      if (takes_limit(*join, side)) inputs[position_of(side)] = limited_in_each_task(rows, node->child(side));
    }
    return with_children(node, std::move(inputs));
  }
  const auto* window = node->as<Window>();
  if (window == nullptr || !ranks_all_rows(*window) || rows >= conf.get(spark::kTopKSortFallbackThreshold) ||
      most_rows(node->child()) <= rows)
    return node;
  return with_children(node, {make_node(Limit{rows}, {make_node(Sort{window->order_by, true}, node->children)})});
}

}  // namespace

NodePtr push_down_limits(const NodePtr& plan, RuleContext& context) {
  return transform_down(plan, [&](const NodePtr& node) {
    if (node->is<Project>() && node->child()->is<Limit>() &&
        std::ranges::all_of(expressions_of(*node), is_deterministic))
      return with_children(node->child(), {with_children(node, node->child()->children)});
    const auto* limit = node->as<Limit>();
    if (limit == nullptr || std::isinf(limit->rows)) return node;
    const Rule push = [&](const NodePtr& input) {
      return with_inputs_limited(limit->rows + limit->offset, input, context.conf);
    };
    const NodePtr& child = node->child();
    return with_children(node, {child->is<Project>() ? map_children(child, push) : push(child)});
  });
}

}  // namespace joinsim::planner
