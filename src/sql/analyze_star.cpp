#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/analyzer.h"

// `*`, `table.*` and `struct.*`, and what EXCEPT takes from them.
namespace joinsim::sql {

std::vector<NamedExpr> Analyzer::star_items(const ast::Expression& star, const Clause& clause) {
  const Scope& from = clause.scope;
  const std::string qualifier = star.path.empty() ? "" : star.path.back();
  std::vector<NamedExpr> items;
  const auto add_fields = [&](const ExprPtr& whole) {
    if (whole->type.kind != Kind::Struct)
      fail(star.span, fmt::format("'{}' is not a table or a struct", qualifier), "Give the column its `type`");
    for (const StructField& field : whole->type.fields())
      items.push_back(named(typed(Op::Field, {whole, literal(field.name, kString)}, star.span), ""));
  };
  const bool is_of_struct = !qualifier.empty() && !from.has_qualifier(qualifier);
  if (is_of_struct && star.path.size() == 1 && from.matches("", qualifier).empty()) {
    fail(star.span, fmt::format("there is no table or alias '{}' here", qualifier),
         suggestion(qualifier, from.qualifiers()));
  }
  if (is_of_struct)
    add_fields(name({.form = ast::Expression::Form::Name, .span = star.span, .path = star.path}, clause));
  for (const auto& entry : from.columns) {
    if (qualifier.empty() ? entry.needs_qualifier : !same_name(entry.qualifier, qualifier)) continue;
    items.push_back({column(entry.attribute), entry.attribute});
  }
  for (const ast::Expression& excluded : star.args) {
    std::span<const std::string> path = excluded.path;
    const bool is_qualified = !is_of_struct && path.size() > 1 && from.has_qualifier(path[0]);
    const std::string table = is_qualified ? path[0] : qualifier;
    path = path.subspan(is_qualified ? 1 : 0);
    if (!is_of_struct && from.matches(table, path[0]).empty()) {
      find_column(from, table, path[0], excluded.span);
    } else if (is_qualified && path.size() == 1) {
      const Attribute meant = find_column(from, table, path[0], excluded.span);
      std::erase_if(items, [&](const NamedExpr& item) { return item.as == meant; });
    } else {
      leave_out(items, path, excluded.span);
    }
  }
  auto& spelt_out = result_.stars[&star];
  spelt_out.clear();
  for (const auto& entry : from.columns) {
    if (qualifier.empty() ? entry.needs_qualifier : !same_name(entry.qualifier, qualifier)) continue;
    if (!star.args.empty() && std::ranges::find(items, entry.attribute, &NamedExpr::as) == items.end()) continue;
    spelt_out.push_back((entry.qualifier.empty() ? "" : quote_name(entry.qualifier) + ".") +
                        quote_name(entry.attribute.name));
  }
  if (!is_of_struct && !std::ranges::all_of(items, &NamedExpr::is_pass_through))
    result_.tied_to_columns.insert(clause.block.syntax);
  return items;
}

/// Drops the items that have the path's first name, or builds their structs anew without the field that it goes on to.
void Analyzer::leave_out(std::vector<NamedExpr>& items, std::span<const std::string> path, ast::Span span) {
  const auto is_meant = [&](const NamedExpr& item) { return same_name(item.as.name, path[0]); };
  const auto found = std::ranges::find_if(items, is_meant);
  if (found == items.end() || (path.size() > 1 && found->as.type.kind != Kind::Struct))
    fail(span, fmt::format("EXCEPT names '{}', which is not there", path[found == items.end() ? 0 : 1]));
  if (path.size() == 1) {
    std::erase_if(items, is_meant);
    return;
  }
  std::vector<NamedExpr> fields;
  const ExprPtr whole = found->expr;
  const bool is_built = whole->calls_named("named_struct");
  for (const StructField& field : whole->type.fields()) {
    fields.push_back(named(
        is_built ? whole->args[2 * fields.size() + 1] : typed(Op::Field, {whole, literal(field.name, kString)}, span),
        field.name));
  }
  leave_out(fields, path.subspan(1), span);
  if (fields.empty()) fail(span, fmt::format("EXCEPT leaves '{}' with no fields", path[0]), "Leave out all of it");
  Exprs args;
  for (const NamedExpr& field : fields) args.insert(args.end(), {literal(field.as.name, kString), field.expr});
  *found = named(typed("named_struct", std::move(args), span), found->as.name);
}

}  // namespace joinsim::sql
