#include "rephrase/syntax.h"

#include <algorithm>

#include "core/text.h"

namespace joinsim::rephrase {

void for_each_written(const ast::Expression& expression, const std::function<void(const ast::Expression&)>& visit) {
  visit(expression);
  for (const ast::Expression& arg : expression.args) for_each_written(arg, visit);
  if (!expression.clauses) return;
  const ast::CallClauses& clauses = *expression.clauses;
  for (const ast::OrderItem& item : clauses.within_group) for_each_written(item.expression, visit);
  if (clauses.filter) for_each_written(*clauses.filter, visit);
  if (!clauses.window) return;
  for (const ast::Expression& key : clauses.window->partition_by) for_each_written(key, visit);
  for (const ast::OrderItem& item : clauses.window->order_by) for_each_written(item.expression, visit);
}

bool any_written(const ast::Expression& expression, const std::function<bool(const ast::Expression&)>& test) {
  bool found = false;
  for_each_written(expression, [&](const ast::Expression& part) { found = found || test(part); });
  return found;
}

Written parts_between(Op op, const ast::Expression& expression) {
  // The parser spells out some short forms with AND and OR. Their parts have no text of their own.
  const auto overlaps = [](const ast::Expression& a, const ast::Expression& b) { return a.span.end > b.span.begin; };
  if (!is_operation(expression, op) || std::ranges::adjacent_find(expression.args, overlaps) != expression.args.end())
    return {&expression};
  Written parts;
  for (const ast::Expression& arg : expression.args)
    std::ranges::copy(parts_between(op, arg), std::back_inserter(parts));
  return parts;
}

std::string called(const ast::Expression& expression) {
  return expression.form == ast::Expression::Form::Call && expression.path.size() == 1 ? lower(expression.path[0]) : "";
}

bool is_operation(const ast::Expression& expression, Op op) {
  return expression.form == ast::Expression::Form::Operator && expression.op == op;
}

bool is_window_call(const ast::Expression& expression) { return expression.clauses && expression.clauses->window; }

bool is_aggregate_call(const ast::Expression& expression) {
  const Function* function = find_function(called(expression));
  return function != nullptr && function->kind == FunctionKind::Aggregate && !is_window_call(expression);
}

bool is_simple_total(const ast::Expression& call) {
  const std::string name = called(call);
  return (name == "sum" || name == "count" || name == "avg" || name == "min" || name == "max") && !call.distinct &&
         call.args.size() <= 1 && !(call.clauses && call.clauses->filter);
}

bool ignores_repeats(const ast::Expression& call) {
  const std::string name = called(call);
  return call.distinct || name == "min" || name == "max" || name == "collect_set";
}

}  // namespace joinsim::rephrase
