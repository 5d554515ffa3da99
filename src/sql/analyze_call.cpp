#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "function/signature.h"
#include "sql/analyzer.h"

// Calls of functions: Spark's own, the user's, aggregates and windows.
namespace joinsim::sql {
namespace {

/// A call of that entry, under its own spelling of the name that the query used.
Call call_of(const Function& function, std::string_view name) {
  for (std::string_view rest = function.names; !rest.empty();) {
    const std::string_view known = rest.substr(0, rest.find(' '));
    if (same_name(known, name)) return {&function, known};
    rest.remove_prefix(std::min(known.size() + 1, rest.size()));
  }
  return {&function, function.name()};
}

}  // namespace

const Function* generator_named(const ast::Expression& syntax) {
  return syntax.form == ast::Expression::Form::Call ? find_generator(syntax.path.back()) : nullptr;
}

ExprPtr Analyzer::function(const ast::Expression& syntax, const Clause& clause) {
  const std::string name = same_name(syntax.path.back(), "grouping__id") ? "grouping_id" : lower(syntax.path.back());
  if (generator_named(syntax) != nullptr)
    fail(syntax.span, fmt::format("{} can stand only on its own in SELECT, or in LATERAL VIEW", name),
         "Use a subquery");
  const Function* builtin = find_function(name);
  const FunctionKind kind = builtin != nullptr ? builtin->kind : FunctionKind::Scalar;
  const bool is_window = syntax.clauses && syntax.clauses->window;
  if ((is_window || kind == FunctionKind::Aggregate) && !clause.allows_aggregates) {
    fail(syntax.span, fmt::format("{} cannot hold {}", clause.name, is_window ? "a window function" : "an aggregate"),
         "Use a subquery");
  }
  if (kind == FunctionKind::Window && !is_window) fail(syntax.span, name + " needs a window", "Add OVER (...)");
  // Within an aggregate, a name is a column of the input before it is an alias.
  Clause inner = clause;
  inner.prefers_aliases &= kind != FunctionKind::Aggregate || is_window;
  if (name == "struct" && !syntax.clauses) return structure(syntax, inner);
  Exprs args = arguments(builtin, syntax, inner);
  if (syntax.distinct && (kind != FunctionKind::Aggregate || args.empty()))
    fail(syntax.span, "DISTINCT belongs in an aggregate of some column");
  if (syntax.clauses) add_clause_arguments(name, syntax, inner, args);
  ExprPtr result =
      builtin != nullptr ? builtin_call(*builtin, syntax, std::move(args)) : user_call(name, std::move(args));
  check_size(result, syntax.span);
  if (same_expr(result, clause.block.time_window.expr)) return column(clause.block.time_window.as);
  // DATE 'yesterday' is several calls in one place.
  const auto inner_reading = result_.clock_readings.find(syntax.span.begin);
  if (result->summary.reads_clock && (result->args.empty() || (inner_reading != result_.clock_readings.end() &&
                                                               inner_reading->second.span.end == syntax.span.end)))
    result_.clock_readings[syntax.span.begin] = {syntax.span, result};
  if (syntax.clauses && syntax.clauses->filter) {
    if (kind != FunctionKind::Aggregate) fail(syntax.span, "FILTER belongs after an aggregate");
    result = only_where(result, condition(*syntax.clauses->filter, inner), syntax.span);
  }
  return is_window ? window(*syntax.clauses->window, result, clause) : result;
}

/// IGNORE NULLS and WITHIN GROUP become arguments, in the places where the registry's entries take them.
void Analyzer::add_clause_arguments(const std::string& name, const ast::Expression& syntax, const Clause& clause,
                                    Exprs& args) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto flag = [](bool holds) { return literal(truth(holds), kBoolean); };
  if (syntax.clauses->ignores_nulls) {
    if (!is_one_of({"first", "first_value", "last", "last_value", "any_value", "nth_value", "lag", "lead"}))
      fail(syntax.span, name + " does not take IGNORE NULLS");
    if (is_one_of({"lag", "lead"}) && args.size() == 1) args.push_back(literal(std::int64_t{1}, kInt));
    if (is_one_of({"lag", "lead"}) && args.size() == 2) args.push_back(literal(Value(), kVoid));
    if (!is_one_of({"nth_value", "lag", "lead"}) && args.size() == 2) args.pop_back();
    args.push_back(flag(true));
  }
  const std::vector<ast::OrderItem>& order = syntax.clauses->within_group;
  if (order.empty()) return;
  if (is_one_of({"listagg", "string_agg"})) {
    if (args.size() == 1) args.push_back(literal(std::string(), args[0]->type == kBinary ? kBinary : kString));
    for (const ast::OrderItem& key : order)
      args.insert(args.end(), {resolve(key.expression, clause), flag(key.ascending), flag(key.nulls_first)});
    return;
  }
  if (!is_one_of({"percentile_cont", "percentile_disc", "mode"}))
    fail(syntax.span, name + " does not take WITHIN GROUP");
  if (order.size() > 1) fail(order[1].expression.span, name + " takes one value to order by");
  args.insert(args.begin(), resolve(order[0].expression, clause));
  args.push_back(flag(order[0].ascending == (name == "mode")));
}

ExprPtr Analyzer::builtin_call(const Function& function, const ast::Expression& syntax, Exprs args) {
  const std::string name = lower(syntax.path.back());
  const bool can_be_opaque =
      function.kind == FunctionKind::Scalar && function.op == Op::Other && function.stands_for == Op::Other;
  // The scenario may describe a function of its own under a name that Spark has too.
  const CatalogFunction* described = can_be_opaque ? find_described(name) : nullptr;
  if (described != nullptr && (described->python || described->returns)) return user_call(name, std::move(args));
  if (!takes_count(function, args.size()))
    fail(syntax.span, fmt::format("{} cannot take {} arguments", name, args.size()));

  Call call = call_of(function, name);
  call.distinct = syntax.distinct && !function.ignores_duplicates;
  if (!can_be_opaque) return typed(std::move(call), std::move(args), syntax.span);
  learn_from(function, args);
  try {
    return typed_call(std::move(call), args, semantics_);
  } catch (const TypeMismatch& mismatch) {
    // A description often leaves a column's type out, and that is no reason to refuse a query that runs.
    result_.warnings.emplace_back(warning::ArgumentsDoNotFit{name, mismatch.what()});
    const auto result = fixed_result(function);
    return result ? make_expr(UserCall{name, false, true}, in_zone(*result, semantics_.clock.zone), std::move(args))
                  : user_call(name, std::move(args));
  }
}

const CatalogFunction* Analyzer::find_described(const std::string& name) const {
  const auto found = std::ranges::find_if(catalog_.functions,
                                          [&](const CatalogFunction& known) { return same_name(known.name, name); });
  return found == catalog_.functions.end() ? nullptr : &*found;
}

/// With no stated type, it starts out with its first argument's.
ExprPtr Analyzer::user_call(const std::string& name, Exprs args) {
  const CatalogFunction* described = find_described(name);
  const bool is_typed = described != nullptr && described->returns;
  DataType type = is_typed ? in_zone(*described->returns, semantics_.clock.zone) : args.empty() ? kLong : args[0]->type;
  return make_expr(UserCall{name, described != nullptr && described->python, is_typed}, std::move(type),
                   std::move(args));
}

Generate Analyzer::generated(const ast::Expression& call, const std::vector<std::string>& names, bool outer,
                             const Clause& clause) {
  const Function* function = generator_named(call);
  if (function == nullptr) fail(call.span, "LATERAL VIEW needs a function that makes rows, such as explode");
  Exprs args = arguments(function, call, clause);
  if (!args.empty() && function->name() == "explode" && names.size() == 2)
    learn_type(args[0], map_of(kString, kString));
  Generate generate{typed(call_of(*function, function->name()), std::move(args), call.span)};
  generate.outer = outer || lower(call.path.back()).ends_with("_outer");
  const auto made = generate.generator->type.fields();
  if (!names.empty() && names.size() != made.size())
    fail(call.span, fmt::format("{} names are given for {} columns", names.size(), made.size()));
  for (std::size_t i = 0; i < made.size(); ++i)
    generate.elements.push_back(new_attribute(names.empty() ? made[i].name : names[i], made[i].type));
  note_elements(generate);
  return generate;
}

ExprPtr Analyzer::typed(std::string_view function, Exprs args, ast::Span span) {
  return typed(call_of(*find_function(function), function), std::move(args), span);
}

ExprPtr Analyzer::typed(Op op, Exprs args, ast::Span span) {
  return typed(Call{&function_of(op)}, std::move(args), span);
}

ExprPtr Analyzer::typed(Call call, Exprs args, ast::Span span) {
  learn_from(*call.function, args);
  try {
    return typed_call(std::move(call), std::move(args), semantics_);
  } catch (const TypeMismatch& mismatch) {
    fail(span, mismatch.what(), "Add a CAST, or give the column its `type`");
  }
}

}  // namespace joinsim::sql
