#include "planner/simplify_expressions.h"

#include <algorithm>

#include "plan/evaluate.h"

namespace joinsim::planner {
namespace {

bool is_literal(const ExprPtr& expr) { return expr->is<Literal>(); }
bool is_constant(const ExprPtr& expr, bool value) { return is_literal(expr) && expr->value() == truth(value); }

/// A long list of constants is looked up (OptimizeIn).
ExprPtr simplified_in(const ExprPtr& expr) {
  constexpr std::size_t kLongestPlainList = 10;  // spark.sql.optimizer.inSetConversionThreshold
  const auto list = std::span(expr->args).subspan(1);
  if (list.size() == 1) return predicate(Op::Equal, expr->args);
  if (list.size() <= kLongestPlainList || !std::ranges::all_of(list, is_literal)) return expr;
  std::vector<Value> constants;
  for (const ExprPtr& item : list) constants.push_back(item->value());
  return in_set(expr->args[0], std::move(constants));
}

ExprPtr simplified_not(const ExprPtr& expr) {
  const ExprPtr& inner = expr->args[0];
  const auto negation = [](const ExprPtr& arg) { return predicate(Op::Not, {arg}); };
  switch (inner->op()) {
    case Op::Not: return inner->args[0];
    case Op::IsNull: return predicate(Op::IsNotNull, inner->args);
    case Op::IsNotNull: return predicate(Op::IsNull, inner->args);
    case Op::Less: return predicate(Op::GreaterOrEqual, inner->args);
    case Op::LessOrEqual: return predicate(Op::Greater, inner->args);
    case Op::Greater: return predicate(Op::LessOrEqual, inner->args);
    case Op::GreaterOrEqual: return predicate(Op::Less, inner->args);
    case Op::And: return predicate(Op::Or, {negation(inner->args[0]), negation(inner->args[1])});
    case Op::Or: return predicate(Op::And, {negation(inner->args[0]), negation(inner->args[1])});
    default: return expr;
  }
}

/// (a AND b) OR (a AND c) is a AND (b OR c), which can reveal a join key.
ExprPtr factored_or(const ExprPtr& expr) {
  Exprs left = conjuncts(expr->args[0]), right = conjuncts(expr->args[1]), common;
  for (const auto& part : left) {
    if (contains_expr(right, part) && is_deterministic(part)) common.push_back(part);
  }
  if (common.empty()) return expr;
  for (Exprs* side : {&left, &right})
    std::erase_if(*side, [&](const ExprPtr& part) { return contains_expr(common, part); });
  if (!left.empty() && !right.empty()) common.push_back(predicate(Op::Or, {conjunction(left), conjunction(right)}));
  return conjunction(common);
}

/// cast(int_column AS bigint) > 5L is int_column > 5 (UnwrapCastInBinaryComparison).
ExprPtr unwrapped_cast(const ExprPtr& expr) {
  const ExprPtr& cast = expr->args[0];
  const auto* bound = as_constant<std::int64_t>(expr->args[1]);
  if (!cast->calls(Op::Cast) || bound == nullptr || !cast->type.is_integer()) return expr;
  const DataType& narrow = cast->args[0]->type;
  if (!narrow.is_integer() || is_narrower(cast->type, narrow) || !fits(*bound, narrow)) return expr;
  return predicate(expr->op(), {cast->args[0], literal(*bound, narrow)});
}

ExprPtr simplified(const ExprPtr& expr, bool ansi) {
  const Exprs& args = expr->args;
  if (!expr->calls_kind(FunctionKind::Scalar)) return expr;
  // A constant that fails is left for the rows to meet, since a CASE may never reach it. A sequence may be huge.
  if (std::ranges::all_of(args, is_literal) && !expr->calls(Op::Sequence)) {
    auto value = constant_value(expr, ansi);
    return value ? literal(std::move(*value), expr->type) : expr;
  }
  const auto is_null_literal = [](const ExprPtr& arg) { return is_literal(arg) && is_null(arg->value()); };
  if (is_null_intolerant(*expr) && std::ranges::any_of(args, is_null_literal)) return literal({}, expr->type);
  if (expr->calls(Op::And, Op::Or)) {
    const bool decisive = expr->calls(Op::Or);
    for (const int i : {0, 1}) {
      if (is_constant(args[i], decisive)) return args[i];
      if (is_constant(args[i], !decisive)) return args[1 - i];
    }
    return expr->calls(Op::Or) ? factored_or(expr) : expr;
  }
  if (expr->calls(Op::Not)) return simplified_not(expr);
  if (expr->calls(Op::In)) return simplified_in(expr);
  if (expr->calls(Op::NullSafeEqual) && is_null_literal(args[1])) return predicate(Op::IsNull, {args[0]});
  if (!is_comparison(expr->op())) return expr;
  return is_literal(args[0]) ? predicate(mirrored(expr->op()), {args[1], args[0]}) : unwrapped_cast(expr);
}

}  // namespace

NodePtr simplify_expressions(const NodePtr& plan, RuleContext& context) {
  const bool ansi = context.conf.get(spark::kAnsiEnabled);
  return transform_up(plan, [&](const NodePtr& node) {
    return map_expressions(node, [&](const ExprPtr& expr) {
      return transform(expr, [&](const ExprPtr& part) { return simplified(part, ansi); });
    });
  });
}

}  // namespace joinsim::planner
