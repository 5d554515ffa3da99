#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "function/signature.h"
#include "sql/analyzer.h"

// Calls of functions: Spark's own, the user's, aggregates and windows.
namespace joinsim::sql {
namespace {

constexpr std::string_view kOuterSuffix = "_outer";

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
  if (syntax.form != ast::Expression::Form::Call) return nullptr;
  std::string name = lower(syntax.path.back());
  if (name.ends_with(kOuterSuffix)) name.resize(name.size() - kOuterSuffix.size());
  const Function* function = find_function(name);
  return function != nullptr && function->kind == FunctionKind::Generator ? function : nullptr;
}

ExprPtr Analyzer::function(const ast::Expression& syntax, const Clause& clause) {
  const std::string name = lower(syntax.path.back());
  if (generator_named(syntax) != nullptr)
    fail(syntax.span, fmt::format("{} can stand only on its own in SELECT, or in LATERAL VIEW", name),
         "Use a subquery");
  const Function* builtin = find_function(name);
  const FunctionKind kind = builtin != nullptr ? builtin->kind : FunctionKind::Scalar;
  if ((syntax.is_window || kind == FunctionKind::Aggregate) && !clause.allows_aggregates) {
    fail(syntax.span,
         fmt::format("{} cannot hold {}", clause.name, syntax.is_window ? "a window function" : "an aggregate"),
         "Use a subquery");
  }
  if (kind == FunctionKind::Window && !syntax.is_window) fail(syntax.span, name + " needs a window", "Add OVER (...)");
  // Within an aggregate, a name is a column of the input before it is an alias.
  Clause inner = clause;
  inner.prefers_aliases &= kind != FunctionKind::Aggregate;
  if (name == "struct" && !syntax.is_window) return structure(syntax, inner);
  Exprs args = arguments(builtin, syntax, inner);
  if (syntax.distinct && (kind != FunctionKind::Aggregate || args.empty()))
    fail(syntax.span, "DISTINCT belongs in an aggregate of some column");
  const ExprPtr result =
      builtin != nullptr ? builtin_call(*builtin, syntax, std::move(args)) : user_call(name, std::move(args));
  if (result->summary.reads_clock && result->args.empty())
    result_.clock_readings[syntax.span.begin] = {syntax.span, result};
  return syntax.is_window ? window(syntax, result, clause) : result;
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

/// Calls with the same partitions and order share one Window.
ExprPtr Analyzer::window(const ast::Expression& syntax, const ExprPtr& function, const Clause& clause) {
  Window wanted;
  for (const auto& key : syntax.partition_by) wanted.partition_by.push_back(resolve(key, clause));
  for (const auto& key : syntax.order_by)
    wanted.order_by.push_back({resolve(key.expression, clause), key.ascending, key.nulls_first});
  const auto same_key = [](const SortKey& a, const SortKey& b) {
    return same_expr(a.expr, b.expr) && a.ascending == b.ascending && a.nulls_first == b.nulls_first;
  };
  auto& windows = clause.block.windows;
  auto found = std::ranges::find_if(windows, [&](const Window& other) {
    return std::ranges::equal(other.partition_by, wanted.partition_by, same_expr) &&
           std::ranges::equal(other.order_by, wanted.order_by, same_key);
  });
  if (found == windows.end()) found = windows.insert(found, std::move(wanted));
  const Attribute result = found->functions.emplace_back(named(function, "")).as;
  if (function->calls(Op::RowNumber, Op::Rank, Op::DenseRank)) ranked_within_[result.id] = found->partition_by;
  return column(result);
}

NodePtr Analyzer::generated(const ast::Expression& call, const std::vector<std::string>& names, bool outer,
                            const Clause& clause) {
  const Function* function = generator_named(call);
  if (function == nullptr) fail(call.span, "LATERAL VIEW needs a function that makes rows, such as explode");
  Exprs args = arguments(function, call, {"a generator", clause.scope, clause.block});
  if (!args.empty() && function->name() == "explode" && names.size() == 2) learn_type(args[0], map_of(kString, kString));
  Generate generate{typed(call_of(*function, function->name()), std::move(args), call.span)};
  generate.outer = outer || lower(call.path.back()).ends_with(kOuterSuffix);
  const auto made = generate.generator->type.fields();
  if (!names.empty() && names.size() != made.size())
    fail(call.span, fmt::format("{} names are given for {} columns", names.size(), made.size()));
  for (std::size_t i = 0; i < made.size(); ++i)
    generate.elements.push_back(new_attribute(names.empty() ? made[i].name : names[i], made[i].type));
  note_elements(generate);
  return make_node(std::move(generate), {clause.scope.plan});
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
