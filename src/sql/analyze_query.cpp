#include <fmt/format.h>

#include <cmath>

#include "core/text.h"
#include "plan/evaluate.h"
#include "sql/analyzer.h"

// A whole query, and the clauses that order and limit its result.
namespace joinsim::sql {
namespace {

bool is_order_by_all(const ast::Ordering& syntax, const Scope& scope) {
  if (syntax.keys.size() != 1) return false;
  const ast::Expression& key = syntax.keys[0].expression;
  return key.form == ast::Expression::Form::Name && key.path.size() == 1 && same_name(key.path[0], "ALL") &&
         scope.matches("", "all").empty();
}

}  // namespace

Scope Analyzer::query(const ast::Query& syntax, Surroundings around) {
  const CommonTables common_tables{&syntax.with, syntax.with.size(), around.common_tables, enclosing_};
  around.common_tables = &common_tables;
  if (syntax.terms.size() > 1) around.piped_into = nullptr;
  Scope result;
  if (syntax.terms.size() == 1 && syntax.terms[0].select) {
    result = select(*syntax.terms[0].select, syntax.ordering, around);
  } else {
    result = set_operations(syntax.terms, around);
    Block block{.common_tables = &common_tables, .items = pass_through(result.plan->output)};
    result.plan = order_of(syntax.ordering, {"ORDER BY", result, block}).over(result.plan);
  }
  const Limit limit{.rows = syntax.limit ? row_count(*syntax.limit, "LIMIT") : INFINITY,
                    .offset = syntax.offset ? row_count(*syntax.offset, "OFFSET") : 0};
  if (syntax.limit || limit.offset > 0)
    result.plan = make_node(limit, {cut_short(result.plan, limit.rows + limit.offset)});
  return result;
}

Analyzer::Order Analyzer::order_of(const ast::Ordering& syntax, const Clause& clause) {
  Order order{resolve_all(syntax.distribute_by, clause), {}, syntax.is_global};
  if (is_order_by_all(syntax, clause.scope)) {
    for (const NamedExpr& item : clause.block.items)
      order.keys.push_back({item.expr, syntax.keys[0].ascending, syntax.keys[0].nulls_first});
    return order;
  }
  for (const auto& item : syntax.keys)
    order.keys.push_back({resolve_or_position(item.expression, clause), item.ascending, item.nulls_first});
  return order;
}

std::vector<ExprPtr*> Analyzer::Order::expressions() {
  std::vector<ExprPtr*> all;
  all.reserve(distribute_by.size() + keys.size());
  for (ExprPtr& key : distribute_by) all.push_back(&key);
  for (SortKey& key : keys) all.push_back(&key.expr);
  return all;
}

NodePtr Analyzer::Order::over(NodePtr plan) const {
  if (!distribute_by.empty())
    plan =
        make_node(Exchange{{Partitioning::Scheme::Hash, distribute_by}, Exchange::Origin::RepartitionByColumn}, {plan});
  return keys.empty() ? plan : make_node(Sort{keys, is_global}, {plan});
}

/// The value of an expression that must be known before the query runs.
Value Analyzer::constant(const ast::Expression& syntax, const DataType& type, const char* place) {
  const Scope nothing = scope_of(one_row());
  Block block;
  const ExprPtr expr = resolve(syntax, {place, nothing, block});
  const auto value = can_cast(expr->type, type) ? constant_value(cast_to(expr, type), true) : std::nullopt;
  if (!value || is_null(*value))
    fail(syntax.span, fmt::format("{} needs a constant of type {}", place, to_string(type)));
  return *value;
}

double Analyzer::row_count(const ast::Expression& syntax, const char* place) {
  const double rows = to_number(constant(syntax, kInt, place), kInt);
  if (rows < 0 || rows != to_number(constant(syntax, kDouble, place), kDouble))
    fail(syntax.span, fmt::format("{} needs a whole number that is not negative", place));
  return rows;
}

}  // namespace joinsim::sql
