#include "planner/rewrite_subqueries.h"

#include <algorithm>

namespace joinsim::planner {
namespace {

bool is_predicate_subquery(const Expr& expr) { return expr.is<Subquery>(); }

/// For NOT IN, a comparison with NULL counts as a match.
NodePtr subquery_join(const NodePtr& left, const Expr& test, JoinType type, bool is_negated, RuleContext& context) {
  const Subquery& subquery = *test.as<Subquery>();
  Exprs conditions = test.args;
  for (std::size_t i = 0; is_negated && i < subquery.compared; ++i) {
    conditions[i] = predicate(Op::Or, {conditions[i], predicate(Op::IsNull, {conditions[i]})});
  }
  const Join join{.type = type,
                  .condition = conjunction(conditions),
                  .number = subquery.join_number,
                  .right_hint = subquery.hint,
                  .exists = subquery.exists,
                  .is_subquery = conditions.empty()};
  if (join.is_subquery) return make_node(join, {left, make_node(Limit{1}, {subquery.plan})});
  context.notes.emplace_back(note::SubqueryJoined{join.number, type});
  return make_node(join, {left, subquery.plan});
}

/// Replaces each subquery within `expr` by the flag of an existence join, which it adds to `input`.
ExprPtr with_existence_joins(const ExprPtr& expr, bool is_negated, NodePtr& input, RuleContext& context) {
  if (is_predicate_subquery(*expr)) {
    input = subquery_join(input, *expr, JoinType::Existence, is_negated, context);
    return column(expr->as<Subquery>()->exists);
  }
  return map_args(expr,
                  [&](const ExprPtr& arg) { return with_existence_joins(arg, expr->calls(Op::Not), input, context); });
}

NodePtr rewritten_filter(const NodePtr& node, RuleContext& context) {
  Exprs plain, with_subquery;
  for (const auto& part : conjuncts(node->as<Filter>()->condition))
    (contains(part, is_predicate_subquery) ? with_subquery : plain).push_back(part);
  NodePtr result = filtered(plain, node->child());
  for (const auto& part : with_subquery) {
    const bool is_negated = part->calls(Op::Not);
    const Expr& test = is_negated ? *part->args[0] : *part;
    if (is_predicate_subquery(test)) {
      result = subquery_join(result, test, is_negated ? JoinType::LeftAnti : JoinType::LeftSemi, is_negated, context);
    } else {
      const ExprPtr condition = with_existence_joins(part, false, result, context);
      result = projected(node->output, filtered({condition}, result));
    }
  }
  return result;
}

}  // namespace

NodePtr rewrite_subqueries(const NodePtr& plan, RuleContext& context) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (std::ranges::none_of(expressions_of(*node),
                             [](const ExprPtr& expr) { return contains(expr, is_predicate_subquery); }))
      return node;
    if (node->is<Filter>()) return rewritten_filter(node, context);
    NodePtr input = node->child();
    const NodePtr flagged =
        map_expressions(node, [&](const ExprPtr& expr) { return with_existence_joins(expr, false, input, context); });
    return projected(node->output, with_children(flagged, {input}));
  });
}

}  // namespace joinsim::planner
