#include "planner/eliminate_sorts.h"

#include <algorithm>
#include <array>

namespace joinsim::planner {
namespace {

bool ignores_order(const NamedExpr& aggregate) {
  constexpr std::array<std::string_view, 3> kOfBits{"bit_and", "bit_or", "bit_xor"};
  const Expr& call = *aggregate.expr;
  if (call.calls(Op::Sum, Op::Avg)) return !call.args[0]->type.is_floating();
  return call.calls(Op::Min, Op::Max, Op::Count) ||
         std::ranges::find(kOfBits, call.function()->name()) != kOfBits.end();
}

/// With `whole`, an order of all rows goes too, and not only one within each partition.
NodePtr without_order(const NodePtr& node, bool whole) {
  if (const auto* sort = node->as<Sort>()) return whole || !sort->global ? without_order(node->child(), whole) : node;
  const auto* limit = node->as<Limit>();
  const bool moves_rows = node->is<Exchange, Coalesce>();
  const bool keeps_order = node->is<Project, Filter>() || (limit != nullptr && limit->scope == Limit::Scope::Local);
  if (!(moves_rows || keeps_order) || !std::ranges::all_of(expressions_of(*node), is_deterministic)) return node;
  return with_children(node, {without_order(node->child(), whole || moves_rows)});
}

NodePtr with_only_needed_sorting(const NodePtr& node) {
  Sort sort = *node->as<Sort>();
  const bool had_constants = std::erase_if(sort.keys, [](const SortKey& key) { return key.expr->is<Literal>(); }) > 0;
  if (sort.keys.empty()) return node->child();
  NodePtr input = without_order(node->child(), sort.global);
  if (const auto* whole = input->as<Sort>()) {
    Partitioning ranges{Partitioning::Scheme::Range};
    for (const SortKey& key : whole->keys) ranges.keys.push_back(key.expr);
    input = make_node(Exchange{std::move(ranges), Exchange::Origin::RepartitionByColumn}, input->children);
  }
  return had_constants ? make_node(std::move(sort), {input}) : with_children(node, {input});
}

}  // namespace

NodePtr eliminate_sorts(const NodePtr& plan, RuleContext& /*context*/) {
  if (!any_node(plan, [](const Node& node) { return node.is<Sort>(); })) return plan;
  return transform_up(plan, [](const NodePtr& node) {
    if (node->is<Sort>()) return with_only_needed_sorting(node);
    const auto* aggregate = node->as<Aggregate>();
    const bool is_blind = aggregate != nullptr ? std::ranges::all_of(aggregate->aggregates, ignores_order)
                                               : node->is<Join>() && is_deterministic(node->as<Join>()->condition);
    return is_blind ? map_children(node, [](const NodePtr& child) { return without_order(child, true); }) : node;
  });
}

}  // namespace joinsim::planner
