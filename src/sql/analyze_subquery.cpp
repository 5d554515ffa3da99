#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "plan/subqueries.h"
#include "sql/analyzer.h"

// Queries within expressions, lateral subqueries, and what they read of the query around them.
namespace joinsim::sql {
namespace {

/// The place where the plan reads an outer column though Spark allows none there (ValidateSubqueryExpression), or null.
const char* misplaced_outer_reference(const NodePtr& node) {
  const auto is_correlated = [](const NodePtr& part) { return !outer_references(part).empty(); };
  if (!is_correlated(node)) return nullptr;
  const bool reads_here = std::ranges::any_of(expressions_of(*node), reads_outer);
  if (reads_here && node->is<Aggregate>()) return "in an aggregate beside one of its own columns";
  if (reads_here && node->is<Window>()) return "in a window";
  if (node->is<Expand>()) return "beneath grouping sets";
  const auto* join = node->as<Join>();
  if (join != nullptr && join->type == JoinType::FullOuter) return "in a full outer join";
  if (join != nullptr && !join->is_lateral && !is_left_existence(join->type)) {
    for (const Side side : {Side::Left, Side::Right}) {
      if (preserves(join->type, opposite(side)) && is_correlated(node->child(side)))
        return "on the side of an outer join that is padded with NULL";
    }
  }
  for (std::size_t i = 0; i < (join != nullptr && join->is_lateral ? 1 : node->children.size()); ++i) {
    if (const char* place = misplaced_outer_reference(node->children[i])) return place;
  }
  return nullptr;
}

/// Spark takes only an uncorrelated value in these clauses.
bool takes_only_constants(std::string_view clause) { return clause == "ORDER BY" || clause == "a hint"; }

}  // namespace

Scope Analyzer::within(Enclosing& enclosing, const std::function<Scope()>& analyze, ast::Span span) {
  enclosing.outer = std::exchange(enclosing_, &enclosing);
  Scope scope = analyze();
  enclosing_ = enclosing.outer;
  if (const char* place = misplaced_outer_reference(scope.plan))
    fail(span, fmt::format("Spark does not let a subquery read a column of the outer query {}", place),
         "Write it as a join");
  for (const Attribute& read : outer_references(scope.plan)) {
    if (std::ranges::find(enclosing.arguments, read, &NamedExpr::as) == enclosing.arguments.end())
      fail(span, fmt::format("a subquery can read only the query right around it, and '{}' is further out", read.name));
  }
  return scope;
}

const Scope* Analyzer::scope_around(const Scope* level) const {
  return enclosing_ == nullptr || level == &enclosing_->scope ? nullptr : &enclosing_->scope;
}

bool Analyzer::is_further_out(const std::string& qualifier) const {
  for (const Enclosing* level = enclosing_; level != nullptr; level = level->outer) {
    if (level->scope.has_qualifier(qualifier)) return true;
  }
  return false;
}

/// That an outer table has the column was itself a guess, which says nothing against the subquery's own table. But if
/// that table stands outside too, the column would make the name ambiguous there.
bool Analyzer::is_guessed_outside(const Scope& scope, const Attribute& found) {
  const CatalogTable* own = scope.home_for_column("");
  const auto is_own = [&](const OpenTable& open) { return open.table.get() == own; };
  return own != nullptr && assumption_behind(column(found)) != nullptr &&
         std::ranges::none_of(enclosing_->scope.open_tables, is_own);
}

ExprPtr Analyzer::with_outer_references(const ExprPtr& name) {
  if (enclosing_ == nullptr) return name;
  return transform(name, [&](const ExprPtr& part) {
    const auto is_it = [&](const ScopeColumn& entry) { return entry.attribute == part->column(); };
    if (!part->is<Attribute>() || std::ranges::none_of(enclosing_->scope.columns, is_it)) return part;
    enclosing_->arguments.push_back({part, part->column()});
    return outer_reference(part->column());
  });
}

ExprPtr Analyzer::outer_aggregate(const ast::Expression& syntax, const Clause& clause) {
  const Function* builtin = find_function(lower(syntax.path.back()));
  const bool is_window = syntax.clauses && syntax.clauses->window;
  if (enclosing_ == nullptr || builtin == nullptr || builtin->kind != FunctionKind::Aggregate || is_window)
    return nullptr;
  const std::function<bool(const ast::Expression&)> names_only_outer = [&](const ast::Expression& part) {
    if (part.form == ast::Expression::Form::Name) return !resolve(part, clause)->summary.reads_columns;
    return part.query == nullptr && std::ranges::all_of(part.args, names_only_outer);
  };
  if (!names_only_outer(syntax)) return nullptr;
  Clause anywhere = clause;
  anywhere.allows_aggregates = true;
  const ExprPtr own = function(syntax, anywhere);
  if (!reads_outer(own)) return nullptr;
  if (!enclosing_->allows_aggregates)
    fail(syntax.span, "an aggregate of the outer query's columns can stand only beneath its SELECT or HAVING");
  const NamedExpr argument = named(substitute_outer(own, enclosing_->arguments), "");
  return outer_reference(enclosing_->arguments.emplace_back(argument).as);
}

ExprPtr Analyzer::subquery(const ast::Expression& syntax, const Clause& clause) {
  const auto text_of = [&](ast::Span span) { return text_.substr(span.begin, span.end - span.begin); };
  // An item of SELECT that is also grouped by must be one expression.
  const auto earlier = clause.block.subqueries.find(text_of(syntax.span));
  if (earlier != clause.block.subqueries.end() && clause.name == std::string_view("GROUP BY")) return earlier->second;

  Exprs args;
  for (const ast::Expression& value : syntax.args) args.push_back(resolve(value, clause));
  Enclosing enclosing{clause.scope, clause.allows_aggregates};
  const Scope scope = within(
      enclosing, [&] { return query(*syntax.query, {clause.block.common_tables}); }, syntax.span);
  Subquery result{syntax.subquery_kind, scope.plan, syntax.join_number};
  const bool is_scalar = result.kind == Subquery::Kind::Scalar;
  const std::size_t count = is_scalar ? 1 : args.size();
  if (count > 0 && scope.plan->output.size() != count) {
    fail(syntax.span, fmt::format("{} must have exactly {} column{}",
                                  is_scalar ? "a subquery that is used as a value" : "the subquery after IN", count,
                                  count == 1 ? "" : "s"));
  }
  if (!args.empty()) result.plan = compared_with(args, scope.plan, syntax.span);
  result.plan = without_hints(hints_moved_to_joins(result.plan), result.hint);
  result.parameters = outer_references(result.plan);
  for (const Attribute& parameter : result.parameters)
    args.push_back(substitute_outer(outer_reference(parameter), enclosing.arguments));

  if (!args.empty()) {
    if (takes_only_constants(clause.name) || (is_scalar && clause.name == std::string_view("ON"))) {
      fail(syntax.span,
           fmt::format("Spark does not allow {} in {}",
                       result.parameters.empty() ? "IN (SELECT ...)" : "a correlated subquery", clause.name),
           "Compute it in SELECT first");
    }
    const auto& first = syntax.query->terms[0].select;
    result_.joins[result.number] = {result.number, clause.block.syntax, nullptr, first ? &*first : nullptr};
  }
  DataType type = is_scalar ? result.plan->output[0].type : kBoolean;
  return clause.block.subqueries[text_of(syntax.span)] = make_expr(std::move(result), std::move(type), std::move(args));
}

/// Casts IN's values and its subquery's columns, each pair to one type.
NodePtr Analyzer::compared_with(Exprs& values, const NodePtr& plan, ast::Span span) {
  Project casts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ExprPtr equal = typed(Op::Equal, {values[i], column(plan->output[i])}, span);
    values[i] = equal->args[0];
    casts.items.push_back(named(equal->args[1], ""));
  }
  return std::ranges::all_of(casts.items, &NamedExpr::is_pass_through) ? plan : make_node(std::move(casts), {plan});
}

Scope Analyzer::right_of_join(const ast::Relation& join, const Scope& left, Block& block) {
  const ast::Relation& right = join.inputs[1];
  if (!right.is_lateral) return relation(right, block);
  if (join.type != JoinType::Inner && join.type != JoinType::LeftOuter)
    fail(right.span, "LATERAL can follow only a comma, or an inner, cross or left join");
  if (join.is_natural || !join.column_names.empty())
    fail(right.span, "a join with LATERAL needs ON, not USING or NATURAL");
  Enclosing enclosing{left};
  return within(
      enclosing, [&] { return relation(right, block); }, right.span);
}

}  // namespace joinsim::sql
