#include "plan/expression.h"

#include <algorithm>

#include "plan/node.h"

namespace joinsim {
namespace {

void split_at(Op op, const ExprPtr& expr, Exprs& parts) {
  if (!expr) return;
  if (expr->op != op) return parts.push_back(expr);
  for (const auto& arg : expr->args) split_at(op, arg, parts);
}

/// Balanced, so that a long list of conditions does not make a deep tree.
ExprPtr combine(Op op, const Exprs& parts, std::size_t from, std::size_t to) {
  if (to - from <= 1) return from == to ? nullptr : parts[from];
  const std::size_t middle = (from + to + 1) / 2;
  return predicate(op, {combine(op, parts, from, middle), combine(op, parts, middle, to)});
}

void collect_columns(const ExprPtr& expr, Attributes& found) {
  if (!expr) return;
  if (expr->op == Op::Column && std::ranges::find(found, expr->column) == found.end()) found.push_back(expr->column);
  for (const auto& arg : expr->args) collect_columns(arg, found);
  if (!expr->subquery) return;
  for (const auto& inner : expr->subquery->output) std::erase(found, inner);
}

}  // namespace

ExprPtr literal(Value value, DataType type) {
  return std::make_shared<Expr>(Expr{.op = Op::Literal, .type = type, .value = std::move(value)});
}

ExprPtr column(const Attribute& attribute) {
  return std::make_shared<Expr>(Expr{.op = Op::Column, .type = attribute.type, .column = attribute});
}

Exprs columns(const Attributes& attributes) {
  Exprs exprs;
  for (const auto& attribute : attributes) exprs.push_back(column(attribute));
  return exprs;
}

std::vector<NamedExpr> pass_through(const Attributes& attributes) {
  std::vector<NamedExpr> items;
  for (const auto& attribute : attributes) items.push_back({column(attribute), attribute});
  return items;
}

ExprPtr call(Op op, DataType type, Exprs args) {
  return std::make_shared<Expr>(Expr{.op = op, .type = type, .args = std::move(args)});
}

ExprPtr predicate(Op op, Exprs args) { return call(op, kBoolean, std::move(args)); }

ExprPtr with_args(const ExprPtr& expr, Exprs args) {
  if (args == expr->args) return expr;
  auto copy = std::make_shared<Expr>(*expr);
  copy->args = std::move(args);
  return copy;
}

Exprs conjuncts(const ExprPtr& condition) {
  Exprs parts;
  split_at(Op::And, condition, parts);
  return parts;
}

ExprPtr conjunction(const Exprs& parts) { return combine(Op::And, parts, 0, parts.size()); }
ExprPtr disjunction(const Exprs& parts) { return combine(Op::Or, parts, 0, parts.size()); }

ExprPtr transform(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& rule) {
  if (!expr) return expr;
  Exprs args;
  args.reserve(expr->args.size());
  for (const auto& arg : expr->args) args.push_back(transform(arg, rule));
  return rule(with_args(expr, std::move(args)));
}

bool contains(const ExprPtr& expr, const std::function<bool(const Expr&)>& test) {
  return expr && (test(*expr) || std::ranges::any_of(expr->args, [&](const auto& arg) { return contains(arg, test); }));
}

ExprPtr substitute(const ExprPtr& expr, const std::vector<NamedExpr>& definitions) {
  return transform(expr, [&](const ExprPtr& part) {
    if (part->op != Op::Column) return part;
    const auto found = std::ranges::find(definitions, part->column, &NamedExpr::as);
    return found == definitions.end() || same_expr(found->expr, part) ? part : found->expr;
  });
}

Attributes referenced(const ExprPtr& expr) {
  Attributes found;
  collect_columns(expr, found);
  return found;
}

void add_references(const ExprPtr& expr, IdSet& ids) {
  if (expr && expr->op == Op::Column) {
    ids.insert(expr->column.id);
    return;
  }
  for (const auto& attribute : referenced(expr)) ids.insert(attribute.id);
}

IdSet ids_of(const Attributes& attributes) {
  std::vector<int> ids(attributes.size());
  std::ranges::transform(attributes, ids.begin(), &Attribute::id);
  return {ids.begin(), ids.end()};
}

bool reads_only(const ExprPtr& expr, const IdSet& ids) {
  return std::ranges::all_of(referenced(expr), [&](const Attribute& read) { return ids.contains(read.id); });
}

const Attribute* as_column(const ExprPtr& expr) { return expr->op == Op::Column ? &expr->column : nullptr; }

bool tests_for_null(const ExprPtr& expr) {
  return contains(expr, [](const Expr& part) { return part.op == Op::IsNull; });
}

bool same_expr(const ExprPtr& a, const ExprPtr& b) {
  if (a == b) return true;
  if (!a || !b || a->op != b->op || a->type != b->type || a->column != b->column || a->name != b->name ||
      a->distinct != b->distinct || a->subquery != b->subquery || compare(a->value, b->value) != 0) {
    return false;
  }
  if (std::ranges::equal(a->args, b->args, same_expr)) return true;
  const bool commutes = a->op == Op::Equal || a->op == Op::NullSafeEqual;
  return commutes && same_expr(a->args[0], b->args[1]) && same_expr(a->args[1], b->args[0]);
}

bool contains_expr(const Exprs& list, const ExprPtr& expr) {
  return std::ranges::any_of(list, [&](const ExprPtr& item) { return same_expr(item, expr); });
}

bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterOrEqual; }
bool is_aggregate(Op op) { return op >= Op::Count && op <= Op::Avg; }

bool is_deterministic(const ExprPtr& expr) {
  return !contains(expr, [](const Expr& part) { return part.op == Op::Rand || part.op == Op::MonotonicId; });
}

bool is_null_intolerant(Op op) {
  return (is_comparison(op) && op != Op::NullSafeEqual) || (op >= Op::Like && op <= Op::Floor) || op == Op::Cast ||
         op == Op::Not || op == Op::DateTrunc;
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Less: return Op::Greater;
    case Op::LessOrEqual: return Op::GreaterOrEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterOrEqual: return Op::LessOrEqual;
    default: return comparison;
  }
}

}  // namespace joinsim
