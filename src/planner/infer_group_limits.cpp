#include "planner/infer_group_limits.h"

#include <algorithm>
#include <limits>

#include "planner/calls.h"
#include "planner/row_bounds.h"

namespace joinsim::planner {
namespace {

/// Whether it sees the rows up to the current one, and no others.
bool looks_back_only(const NamedExpr& item) {
  const auto& frame = item.expr->as<Call>()->frame;
  if (!item.expr->calls_kind(FunctionKind::Aggregate)) return is_rank(*item.expr);
  return frame && !frame->is_range && is_null(frame->lower) && same_value(frame->upper, std::int64_t{0});
}

struct RankBound {
  double rows = std::numeric_limits<double>::infinity();
  bool is_row_number = false;
};

/// A bound on row_number is preferred, since it keeps no ties.
RankBound tightest_bound(const ExprPtr& condition, const Window& window) {
  RankBound best;
  for (const auto& part : conjuncts(condition)) {
    if (!part->calls(Op::Equal, Op::Less, Op::LessOrEqual) || !part->args[0]->is<Attribute>()) continue;
    const auto* bound = as_constant<std::int64_t>(part->args[1]);
    const auto rank = std::ranges::find(window.functions, part->args[0]->column(), &NamedExpr::as);
    if (bound == nullptr || rank == window.functions.end() || !is_rank(*rank->expr)) continue;
    const RankBound own{static_cast<double>(*bound) - (part->calls(Op::Less) ? 1 : 0),
                        rank->expr->calls(Op::RowNumber)};
    if (own.is_row_number == best.is_row_number ? own.rows < best.rows : own.is_row_number) best = own;
  }
  return best;
}

}  // namespace

NodePtr infer_group_limits(const NodePtr& plan, RuleContext& context) {
  const int threshold = context.conf.get(spark::kWindowGroupLimitThreshold);
  return transform_up(plan, [&](const NodePtr& node) {
    const auto* window = node->is<Filter>() && threshold >= 0 ? node->child()->as<Window>() : nullptr;
    if (window == nullptr || window->order_by.empty() || !std::ranges::all_of(window->functions, looks_back_only))
      return node;
    const NodePtr& input = node->child()->child();
    const RankBound bound = tightest_bound(node->as<Filter>()->condition, *window);
    if (bound.rows > threshold || most_rows(input) <= bound.rows || input->is<GroupLimit>()) return node;
    if (bound.rows < 1) return make_node(Empty{node->output});
    context.notes.emplace_back(note::WindowLimited{bound.rows});
    const NodePtr limited = window->partition_by.empty() && bound.is_row_number
                                ? make_node(Limit{bound.rows}, {make_node(Sort{window->order_by, true}, {input})})
                                : make_node(GroupLimit{window->partition_by, window->order_by, bound.rows}, {input});
    return with_children(node, {with_children(node->child(), {limited})});
  });
}

}  // namespace joinsim::planner
