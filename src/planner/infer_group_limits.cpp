#include "planner/infer_group_limits.h"

#include <algorithm>

namespace joinsim::planner {
namespace {

bool is_ranking(const NamedExpr& item) { return item.expr->calls(Op::RowNumber, Op::Rank, Op::DenseRank); }

std::optional<double> highest_rank(const ExprPtr& condition, const Window& window) {
  std::optional<double> highest;
  for (const auto& part : conjuncts(condition)) {
    if (!part->calls(Op::Equal, Op::Less, Op::LessOrEqual)) continue;
    const auto* bound = as_constant<std::int64_t>(part->args[1]);
    if (bound == nullptr || !part->args[0]->is<Attribute>() ||
        std::ranges::find(window.functions, part->args[0]->column(), &NamedExpr::as) == window.functions.end())
      continue;
    const auto rank = static_cast<double>(*bound) - (part->calls(Op::Less) ? 1 : 0);
    highest = std::min(highest.value_or(rank), rank);
  }
  return highest;
}

}  // namespace

NodePtr infer_group_limits(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    const auto* window = node->is<Filter>() ? node->child()->as<Window>() : nullptr;
    if (window == nullptr || window->order_by.empty() || !std::ranges::all_of(window->functions, is_ranking))
      return node;
    const auto rank = highest_rank(node->as<Filter>()->condition, *window);
    if (!rank || *rank < 1 || *rank > context.conf.get(spark::kWindowGroupLimitThreshold)) return node;
    context.notes.emplace_back(note::WindowLimited{*rank});
    const NodePtr& input = node->child()->child();
    const bool is_top_n = window->partition_by.empty() && window->functions[0].expr->calls(Op::RowNumber);
    const NodePtr limited = is_top_n ? make_node(Limit{*rank}, {make_node(Sort{window->order_by, true}, {input})})
                                     : make_node(GroupLimit{window->partition_by, window->order_by, *rank}, {input});
    return with_children(node, {with_children(node->child(), {limited})});
  });
}

}  // namespace joinsim::planner
