#include "planner/simplify_extractions.h"

#include <algorithm>

#include "plan/nested.h"

namespace joinsim::planner {
namespace {

ExprPtr without_building(const ExprPtr& expr) {
  if (!expr->calls(Op::Field, Op::Subscript)) return expr;
  const ExprPtr &whole = expr->args[0], &key = expr->args[1];
  const Exprs& parts = whole->args;
  if (whole->calls_named("struct") || whole->calls_named("named_struct")) {
    const std::size_t position = *whole->type.position_of(*as_constant<std::string>(key));
    return parts[whole->calls_named("struct") ? position : 2 * position + 1];
  }
  if (whole->calls(Op::Array) && expr->calls(Op::Field)) {
    Exprs fields;
    fields.reserve(parts.size());
    for (const ExprPtr& part : parts)
      fields.push_back(without_building(call(Op::Field, expr->type.part(0), {part, key})));
    return call(Op::Array, expr->type, std::move(fields));
  }
  if (const auto* index = as_constant<std::int64_t>(key); index != nullptr && whole->calls(Op::Array))
    return *index >= 0 && *index < std::ssize(parts) ? parts[*index] : expr;
  // A map with a key that is NULL or stands twice fails, which a CASE would hide.
  if (!whole->calls_named("map") || parts.empty() || !is_deterministic(key)) return expr;
  Exprs branches, keys;
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    if (!parts[i]->is<Literal>() || is_null(parts[i]->value()) || contains_expr(keys, parts[i])) return expr;
    keys.push_back(parts[i]);
    branches.insert(branches.end(), {predicate(Op::Equal, {key, parts[i]}), parts[i + 1]});
  }
  branches.push_back(literal({}, expr->type));
  return call(Op::Case, expr->type, std::move(branches));
}

}  // namespace

NodePtr simplify_extractions(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    return map_expressions(node, [](const ExprPtr& expr) { return transform(expr, without_building); });
  });
}

bool is_only_taken_apart(const NamedExpr& definition, const Project& upper) {
  if (!definition.as.type.is_nested()) return false;
  int uses = 0;
  Exprs taken;
  const auto is_defined = [&](const Expr& expr) { return expr.is<Attribute>() && expr.column() == definition.as; };
  for (const NamedExpr& item : upper.items) {
    for_each_part(item.expr, [&](const Expr& part) {
      uses += is_defined(part) ? 1 : 0;
      if (!part.calls(Op::Field, Op::Subscript) || !is_defined(*part.args[0]) || !part.args[1]->is<Literal>()) return;
      const ExprPtr whole = make_expr(part.form, part.type, {definition.expr, part.args[1]});
      const ExprPtr own = without_building(whole);
      if (own != whole && (part_read_by(own) || !contains_expr(taken, own))) taken.push_back(own);
    });
  }
  return uses == std::ssize(taken);
}

}  // namespace joinsim::planner
