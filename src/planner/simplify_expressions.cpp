#include "planner/simplify_expressions.h"

#include <algorithm>
#include <set>

#include "plan/evaluate.h"
#include "planner/unwrap_casts.h"

namespace joinsim::planner {
namespace {

bool is_literal(const ExprPtr& expr) { return expr->is<Literal>(); }
bool is_constant(const ExprPtr& expr, bool value) { return is_literal(expr) && expr->value() == truth(value); }

bool is_null_literal(const ExprPtr& expr) { return is_literal(expr) && is_null(expr->value()); }

/// A list of constants loses its repeats, and a long one is looked up (OptimizeIn).
ExprPtr simplified_in(const ExprPtr& expr) {
  constexpr std::size_t kLongestPlainList = 10;  // spark.sql.optimizer.inSetConversionThreshold
  const auto list = std::span(expr->args).subspan(1);
  if (list.size() == 1) return predicate(Op::Equal, expr->args);
  if (!std::ranges::all_of(list, is_literal)) return expr;
  std::set<Value, decltype(&precedes)> seen(precedes);
  Exprs args{expr->args[0]};
  std::ranges::copy_if(list, std::back_inserter(args),
                       [&](const ExprPtr& item) { return seen.insert(item->value()).second; });
  if (seen.size() <= kLongestPlainList) return with_args(expr, std::move(args));
  std::vector<Value> constants;
  constants.reserve(seen.size());
  for (std::size_t i = 1; i < args.size(); ++i) constants.push_back(args[i]->value());
  return in_set(args[0], std::move(constants));
}

/// Branches that cannot be taken go (SimplifyConditionals).
ExprPtr simplified_case(const ExprPtr& expr) {
  Exprs kept;
  std::size_t next = 0;
  for (; next + 1 < expr->args.size() && !is_constant(expr->args[next], true); next += 2) {
    if (!is_literal(expr->args[next])) kept.insert(kept.end(), {expr->args[next], expr->args[next + 1]});
  }
  kept.push_back(expr->args[std::min(next + 1, expr->args.size() - 1)]);
  return kept.size() == 1 ? kept[0] : with_args(expr, std::move(kept));
}

ExprPtr simplified_coalesce(const ExprPtr& expr) {
  Exprs kept;
  for (const ExprPtr& arg : expr->args) {
    if (!is_null_literal(arg) && (kept.empty() || !is_literal(kept.back()))) kept.push_back(arg);
  }
  return kept.size() == 1 ? kept[0] : with_args(expr, std::move(kept));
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

/// a = b OR (a IS NULL AND b IS NULL) is a <=> b, which a join can use as a key (OptimizeJoinCondition). They differ
/// only as NULL does from FALSE, which nothing notices beneath AND and OR.
ExprPtr with_null_safe_keys(const ExprPtr& condition) {
  if (!condition->calls(Op::And, Op::Or)) return condition;
  for (const int first : {0, 1}) {
    const ExprPtr &equality = condition->args[first], &nulls = condition->args[1 - first];
    if (!condition->calls(Op::Or) || !equality->calls(Op::Equal) || !nulls->calls(Op::And)) continue;
    const auto is_tested = [&](const ExprPtr& key) { return contains_expr(nulls->args, predicate(Op::IsNull, {key})); };
    if (std::ranges::all_of(equality->args, is_tested)) return predicate(Op::NullSafeEqual, equality->args);
  }
  return map_args(condition, with_null_safe_keys);
}

/// Where only TRUE counts, NULL is as good as FALSE (ReplaceNullWithFalseInPredicate).
ExprPtr with_null_as_false(const ExprPtr& condition) {
  if (condition->calls(Op::And, Op::Or)) return map_args(condition, with_null_as_false);
  return is_null_literal(condition) ? literal(truth(false), kBoolean) : condition;
}

ExprPtr simplified_comparison(const ExprPtr& expr) {
  const Exprs& args = expr->args;
  if (is_literal(args[0])) return predicate(mirrored(expr->op()), {args[1], args[0]});
  if (expr->calls(Op::NullSafeEqual) && is_null_literal(args[1])) return predicate(Op::IsNull, {args[0]});
  if (expr->calls(Op::NullSafeEqual) && is_deterministic(expr) && same_expr(args[0], args[1]))
    return literal(truth(true), kBoolean);
  if (expr->calls(Op::Equal) && args[1]->type == kBoolean && is_literal(args[1]) && !has_subquery(expr))
    return is_true(args[1]->value()) ? args[0] : predicate(Op::Not, {args[0]});
  return unwrap_cast(expr);
}

ExprPtr simplified(const ExprPtr& expr, bool ansi) {
  const Exprs& args = expr->args;
  if (!expr->calls_kind(FunctionKind::Scalar)) return expr;
  // A constant that fails is left for the rows to meet, since a CASE may never reach it. A sequence may be huge.
  if (std::ranges::all_of(args, is_literal) && !expr->calls(Op::Sequence)) {
    auto value = constant_value(expr, ansi);
    return value ? literal(std::move(*value), expr->type) : expr;
  }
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
  if (expr->calls(Op::In)) {
    const ExprPtr bare = unwrap_cast(expr);
    return bare == expr ? simplified_in(expr) : bare;
  }
  if (expr->calls(Op::Case)) return simplified_case(expr);
  if (expr->calls(Op::Coalesce)) return simplified_coalesce(expr);
  if (expr->calls(Op::Cast) && args[0]->type == expr->type && !expr->type.is_nested()) return args[0];
  return is_comparison(expr->op()) ? simplified_comparison(expr) : expr;
}

}  // namespace

NodePtr simplify_expressions(const NodePtr& plan, RuleContext& context) {
  const bool ansi = context.conf.get(spark::kAnsiEnabled);
  return transform_up(plan, [&](const NodePtr& node) {
    return map_expressions(node, [&](const ExprPtr& expr) {
      if (expr->is<Attribute, Literal>()) return expr;
      ExprPtr result = transform(expr, [&](const ExprPtr& part) { return simplified(part, ansi); });
      if (node->is<Join>() && context.conf.version() != SparkVersion::V3_5) result = with_null_safe_keys(result);
      return node->is<Filter, Join>() ? with_null_as_false(result) : result;
    });
  });
}

}  // namespace joinsim::planner
