#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"

#include "sql/analyzer.h"

namespace joinsim::sql {
namespace {

std::string in_reach(const std::vector<std::string>& names) {
  return names.empty() ? "None is in reach here" : "These are in reach: " + joined(names, ", ");
}

/// `user` is more likely a column, if the tables could have one.
bool needs_no_parentheses(const std::string& name, const Scope& scope) {
  const auto is_it = [&](std::string_view function) { return same_name(name, function); };
  return std::ranges::any_of(std::array{"current_date", "current_timestamp", "current_time", "current_user",
                                        "session_user", "grouping__id"},
                             is_it) ||
         (is_it("user") && scope.open_tables.empty());
}

}  // namespace

ExprPtr Analyzer::resolve(const ast::Expression& syntax, const Clause& clause) {
  switch (syntax.form) {
    case ast::Expression::Form::Literal: return literal(syntax.value, syntax.type);
    case ast::Expression::Form::Name: return with_outer_references(name(syntax, clause));
    case ast::Expression::Form::Call: {
      ExprPtr outer = outer_aggregate(syntax, clause);
      return outer ? outer : function(syntax, clause);
    }
    case ast::Expression::Form::Subquery: return subquery(syntax, clause);
    case ast::Expression::Form::Star: fail(syntax.span, "* cannot stand here");
    case ast::Expression::Form::Lambda: fail(syntax.span, "a lambda cannot stand here");
    case ast::Expression::Form::Tuple: return structure(syntax, clause);
    case ast::Expression::Form::Subject: return clause.subject;
    case ast::Expression::Form::About: {
      Clause inner = clause;
      inner.subject = resolve(syntax.args[0], clause);
      const ast::Expression& test = syntax.args[1];
      if (is_deterministic(inner.subject) || test.op != Op::And || test.args[0].op != Op::GreaterOrEqual)
        return resolve(test, inner);
      // BETWEEN draws a random value once for both of its ends.
      return typed("between",
                   {inner.subject, resolve(test.args[0].args[1], clause), resolve(test.args[1].args[1], clause)},
                   syntax.span);
    }
    case ast::Expression::Form::Position: {
      const Attributes shown = visible(clause.scope).plan->output;
      const auto position = static_cast<std::size_t>(std::get<std::int64_t>(syntax.value) - 1);
      if (position >= shown.size() && !clause.scope.open_tables.empty()) return literal(Value(), kLong);
      if (position >= shown.size()) fail(syntax.span, fmt::format("the input has only {} columns", shown.size()));
      return column(shown[position]);
    }
    case ast::Expression::Form::Operator: break;
  }
  ExprPtr result = operation(syntax, clause);
  check_size(result, syntax.span);
  return result;
}

Exprs Analyzer::resolve_all(std::span<const ast::Expression> list, const Clause& clause) {
  Exprs values;
  values.reserve(list.size());
  for (const ast::Expression& item : list) values.push_back(resolve(item, clause));
  return values;
}

/// An alias or the subject of a CASE is copied to each use, so a short text could double at every level.
void Analyzer::check_size(const ExprPtr& expr, ast::Span span) const {
  constexpr std::size_t kMostCopiedParts = 20'000;
  if (expr->summary.size > static_cast<double>(text_.size() + kMostCopiedParts)) {
    fail(span, fmt::format("this expression copies more than the limit of {} of its own parts", kMostCopiedParts),
         "Compute the repeated part in a subquery");
  }
}

ExprPtr Analyzer::operation(const ast::Expression& syntax, const Clause& clause) {
  Exprs args = resolve_all(syntax.args, clause);
  if (syntax.op == Op::And || syntax.op == Op::Or) {
    for (ExprPtr& arg : args) arg = as_condition(arg, syntax.span);
    return syntax.op == Op::And ? conjunction(args) : disjunction(args);
  }
  if (syntax.op == Op::Subscript || syntax.op == Op::Field) return part_of(syntax.op, args[0], args[1], syntax.span);
  if (syntax.op != Op::Cast) return typed(syntax.op, std::move(args), syntax.span);
  try {
    if (syntax.type == kDate) learn_type(args[0], kTimestamp);
    return checked_cast(args[0], in_zone(syntax.type, semantics_.clock.zone), syntax.is_try);
  } catch (const TypeMismatch& mismatch) {
    fail(syntax.span, mismatch.what());
  }
}

ExprPtr Analyzer::resolve_or_position(const ast::Expression& syntax, const Clause& clause) {
  if (syntax.form != ast::Expression::Form::Literal || syntax.type != kInt) return resolve(syntax, clause);
  const auto position = static_cast<std::size_t>(std::get<std::int64_t>(syntax.value) - 1);
  const auto& items = clause.block.items;
  if (position < items.size()) return items[position].expr;
  // Before the tables are complete, `*` may stand for fewer columns than it will.
  if (!clause.scope.open_tables.empty() && !items.empty()) return items.back().expr;
  fail(syntax.span, fmt::format("SELECT has only {} columns", items.size()));
}

ExprPtr Analyzer::condition(const ast::Expression& syntax, const Clause& clause) {
  return as_condition(resolve(syntax, clause), syntax.span);
}

/// NOT takes exactly what a condition may be.
ExprPtr Analyzer::as_condition(const ExprPtr& expr, ast::Span span) {
  return expr->type == kBoolean ? expr : typed(Op::Not, {expr}, span)->args[0];
}

/// `_metadata` and its fields, which every file table has. They are priced as an unknown function. Null for other
/// names.
ExprPtr Analyzer::file_metadata(const ast::Expression& syntax, const Scope& scope) {
  auto part = std::ranges::find(syntax.path, "_metadata");
  if (part == syntax.path.end() || !scope.matches("", *part).empty()) return nullptr;
  const auto type = parse_type(
      "struct<file_path:string,file_name:string,file_size:bigint,file_block_start:bigint,file_block_length:bigint,"
      "file_modification_time:timestamp,row_index:bigint>");
  ExprPtr value = make_expr(UserCall{*part, false, true}, in_zone(*type, semantics_.clock.zone));
  while (++part != syntax.path.end()) value = typed(Op::Field, {value, literal(*part, kString)}, syntax.span);
  return value;
}

ExprPtr Analyzer::name(const ast::Expression& syntax, const Clause& clause) {
  if (ExprPtr metadata = file_metadata(syntax, clause.scope)) return metadata;
  if (ExprPtr field = nested_name(syntax, clause)) return field;
  const std::string& wanted = syntax.path.back();
  const std::string qualifier = syntax.path.size() > 1 ? syntax.path[syntax.path.size() - 2] : "";
  if (!qualifier.empty()) return column(find_column(clause.scope, qualifier, wanted, syntax.span, true));
  const Attributes inputs = clause.scope.matches("", wanted);
  for (const ExprPtr& key : clause.groups) {
    if (clause.prefers_aliases && key->is<Attribute>() && same_name(key->column().name, wanted) && inputs.size() == 1)
      return key;
  }
  Exprs items;
  NamedExpr* aliased = nullptr;
  for (auto& item : clause.block.items) {
    if (!same_name(item.as.name, wanted) || contains_expr(items, item.expr)) continue;
    items.push_back(item.expr);
    aliased = &item;
  }
  if (items.size() == 1 && (clause.prefers_aliases || inputs.empty())) return aliased_value(*aliased, clause);
  if (items.size() > 1 && inputs.empty())
    fail(syntax.span, fmt::format("'{}' could be any of {} columns", wanted, items.size()),
         "Give them different names");
  if (inputs.empty() && needs_no_parentheses(wanted, clause.scope)) return function(syntax, clause);
  return column(find_column(clause.scope, "", wanted, syntax.span, true));
}

Attribute Analyzer::find_column(const Scope& scope, const std::string& qualifier, const std::string& name,
                                ast::Span span, bool may_be_outer) {
  const Scope* home = qualifier.empty() ? &scope : nullptr;
  for (const Scope* level = &scope; level != nullptr; level = may_be_outer ? scope_around(level) : nullptr) {
    const Attributes found = level->matches(qualifier, name);
    if (level != &scope && qualifier.empty() && !found.empty() && is_guessed_outside(scope, found[0])) break;
    if (found.size() == 1) return found[0];
    if (found.size() > 1)
      fail(span, fmt::format("'{}' could be any of {} columns", name, found.size()),
           "Put a table's name or alias before it");
    if (home == nullptr && level->has_qualifier(qualifier)) home = level;
  }
  if (home == nullptr && is_further_out(qualifier))
    fail(span, fmt::format("a subquery can read only the query right around it, and '{}' is further out", qualifier));
  if (home == nullptr) {
    fail(span, fmt::format("there is no table or alias '{}' here", qualifier),
         suggestion(qualifier, scope.qualifiers(), in_reach(scope.qualifiers())));
  }
  std::vector<std::string> described = home->names(qualifier);
  for (const auto& assumed : assumed_) std::erase(described, assumed.name.column);
  const CatalogTable* table = home->home_for_column(qualifier);
  for (const auto& [origin, stand_in] : stand_ins_) {
    if (table != nullptr && origin.table == table->name && same_name(origin.column, name)) return stand_in;
  }
  if (qualifier.empty() && may_be_stand_in(scope, name))
    fail(span, "the next attempt can tell which table has this column");
  const bool is_near_miss = name.size() > 2 && nearest_name(name, described, name.size() < 8 ? 1 : 2);
  const auto is_this = [&](const AssumedColumn& assumed) {
    return assumed.name.table == table->name && same_name(assumed.name.column, name);
  };
  if (table == nullptr || is_near_miss || std::ranges::any_of(assumed_, is_this)) {
    fail(span, fmt::format("there is no column '{}'{}", name, qualifier.empty() ? "" : " in " + qualifier),
         suggestion(name, described, in_reach(described)));
  }
  has_learned_ = true;
  // A qualifier outranks the guess that gave the bare name to the largest table beside it.
  std::erase_if(assumed_, [&](const AssumedColumn& assumed) {
    return !qualifier.empty() && !assumed.is_placed && same_name(assumed.name.column, name) &&
           assumed.name.table == home->home_for_column("")->name;
  });
  const TableColumn& origin =
      assumed_.emplace_back(AssumedColumn{.name = {table->name, name}, .is_placed = !qualifier.empty()}).name;
  Attribute stand_in = stand_ins_.emplace_back(origin, new_attribute(name, kLong)).second;
  result_.origins[stand_in.id] = origin;
  return stand_in;
}

bool Analyzer::may_be_stand_in(const Scope& scope, const std::string& name) const {
  const bool is_here = std::ranges::any_of(stand_ins_, [&](const auto& entry) {
    return same_name(entry.first.column, name) && std::ranges::any_of(scope.open_tables, [&](const OpenTable& open) {
             return open.table->name == entry.first.table;
           });
  });
  return is_here ||
         (scope.open_tables.empty() && scope_around(&scope) != nullptr && may_be_stand_in(*scope_around(&scope), name));
}

}  // namespace joinsim::sql
