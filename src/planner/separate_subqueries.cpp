#include "planner/separate_subqueries.h"

#include "plan/subqueries.h"
#include "planner/decorrelate.h"
#include "planner/rewrite_subqueries.h"

namespace joinsim::planner {
namespace {

/// `expr` over the output of `node`, if only projections stand between that and the one row of no table; or else null.
ExprPtr without_any_table(const ExprPtr& expr, const Node& node) {
  if (!expr || is_one_row_relation(node)) return expr;
  const auto* project = node.as<Project>();
  return project != nullptr ? without_any_table(substitute_if_compact(expr, project->items), *node.child()) : nullptr;
}

ExprPtr inlined_subquery(const Expr& expr) {
  const Subquery& subquery = *expr.as<Subquery>();
  std::vector<NamedExpr> arguments;
  arguments.reserve(expr.args.size());
  for (std::size_t i = 0; i < expr.args.size(); ++i) arguments.push_back({expr.args[i], subquery.parameters[i]});
  return substitute_outer(without_any_table(column(subquery.plan->output[0]), *subquery.plan), arguments);
}

ExprPtr constant_subquery(const NodePtr& optimized, int number) {
  const DataType& type = optimized->output[0].type;
  if (optimized->is<Empty>()) return literal({}, type);
  return make_expr(Subquery{Subquery::Kind::Constant, without_top_sort(optimized), number}, type);
}

}  // namespace

NodePtr separate_subqueries(const NodePtr& plan, RuleContext& context, const Rule& optimize) {
  return transform_subqueries(plan, [&](const ExprPtr& expr) {
    const Subquery& subquery = *expr->as<Subquery>();
    if (subquery.kind == Subquery::Kind::Scalar) {
      if (ExprPtr value = inlined_subquery(*expr)) return value;
    }
    if (!expr->args.empty()) return expr;
    if (subquery.kind == Subquery::Kind::Scalar) return constant_subquery(optimize(subquery.plan), subquery.number);
    const Project one{{{literal(std::int64_t{1}, kInt), {context.next_id++, "col", kInt}}}};
    const NodePtr first = make_node(Limit{1}, {make_node(one, {without_top_sort(subquery.plan)})});
    return predicate(Op::IsNotNull, {constant_subquery(optimize(first), subquery.number)});
  });
}

}  // namespace joinsim::planner
