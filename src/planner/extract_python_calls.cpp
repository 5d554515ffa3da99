#include "planner/extract_python_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"

namespace joinsim::planner {
namespace {

bool calls_python(const ExprPtr& expr) { return expr && expr->summary.calls_python; }

/// Replaces the outermost Python calls that read only `ids` by new columns.
ExprPtr with_calls_extracted(const ExprPtr& expr, const IdSet& ids, PythonEval& eval, RuleContext& context) {
  if (expr->is<UserCall>() && expr->as<UserCall>()->python && reads_only(expr, ids)) {
    const auto same =
        std::ranges::find_if(eval.calls, [&](const NamedExpr& known) { return same_expr(known.expr, expr); });
    if (same != eval.calls.end()) return column(same->as);
    eval.calls.push_back({expr, {context.next_id++, fmt::format("pythonUDF{}", eval.calls.size()), expr->type}});
    return column(eval.calls.back().as);
  }
  return map_args(expr, [&](const ExprPtr& arg) { return with_calls_extracted(arg, ids, eval, context); });
}

NodePtr with_python_beneath(const NodePtr& original, RuleContext& context) {
  NodePtr node = original;
  std::vector<NodePtr> children = node->children;
  for (auto& child : children) {
    PythonEval eval;
    const IdSet ids = ids_of(child->output);
    node = map_expressions(node, [&](const ExprPtr& expr) { return with_calls_extracted(expr, ids, eval, context); });
    if (!eval.calls.empty()) child = make_node(std::move(eval), {child});
  }
  node = with_children(node, std::move(children));
  const auto* join = node->as<Join>();
  if (join == nullptr || !calls_python(join->condition)) return projected(original->output, node);
  if (join->type != JoinType::Inner) {
    throw InputError(
        "query", fmt::format("Spark refuses join {} with UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE", join->number),
        "Call the function on one side alone, or use an inner join");
  }
  // A call that reads both sides can only run after the join.
  Exprs before, after;
  for (const auto& part : conjuncts(join->condition)) (calls_python(part) ? after : before).push_back(part);
  Join plain = *join;
  plain.condition = conjunction(before);
  return projected(original->output,
                   with_python_beneath(filtered(after, with_operator(node, std::move(plain))), context));
}

}  // namespace

NodePtr extract_python_calls(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (std::ranges::none_of(expressions_of(*node), calls_python)) return node;
    const auto* filter = node->as<Filter>();
    if (filter == nullptr) return with_python_beneath(node, context);
    Exprs before, after;
    for (const auto& part : conjuncts(filter->condition)) (calls_python(part) ? after : before).push_back(part);
    return with_python_beneath(filtered(after, filtered(before, node->child())), context);
  });
}

}  // namespace joinsim::planner
