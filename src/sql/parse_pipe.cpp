#include "sql/parser.h"

// The operators after |>. Each is spelt out as a SELECT over what stands before it, or adds a clause to that one.
namespace joinsim::sql {
namespace {

/// The query's one SELECT, if that only stands for its FROM and WHERE. Null otherwise.
ast::Select* implied_select(ast::Query& query) {
  auto& select = query.terms[0].select;
  if (query.terms.size() > 1 || !query.ordering.empty() || query.limit || query.offset || !select) return nullptr;
  const bool has_only_star = select->items.size() == 1 && select->items[0].expression.args.empty() &&
                             select->items[0].expression.form == ast::Expression::Form::Star && !select->replacement;
  const bool only_filters = select->group_by.empty() && !select->group_by_all && !select->having && !select->qualify;
  return !select->has_keyword && has_only_star && only_filters ? &*select : nullptr;
}

}  // namespace

/// Leaves a set operator, ORDER BY or LIMIT for the caller to read.
ast::Query Parser::piped(ast::Query input) {
  check_nesting(++stacked_);
  const std::size_t begin = input.span.begin;
  if (tokens_.at_any({"UNION", "INTERSECT", "EXCEPT", "MINUS"})) return query_of(term_of(std::move(input)));
  ast::Select select;
  if (at_organization()) return query_of(term_of(piped_select(std::move(input))));
  if (tokens_.at("SELECT")) {
    select = piped_select(std::move(input));
    select_clause(select);
  } else if (tokens_.take("EXTEND")) {
    select = piped_select(std::move(input));
    std::ranges::move(select_items(), std::back_inserter(select.items));
  } else if (tokens_.take("SET")) {
    select = piped_assignments(std::move(input));
  } else if (tokens_.take("DROP")) {
    select = piped_select(std::move(input));
    select.items[0].expression.args = excluded_names();
  } else if (tokens_.take("AGGREGATE")) {
    select = piped_select(std::move(input));
    piped_aggregate(select);
  } else if (tokens_.take("WHERE")) {
    select = all_of(piped_relation(std::move(input)));
    select.where = expression();
  } else if (tokens_.at_any({"AS", "TABLESAMPLE"})) {
    select = all_of(with_alias(grouped(piped_relation(std::move(input)))));
  } else {
    const std::size_t before = tokens_.here();
    select = all_of(with_joins(piped_relation(std::move(input))));
    if (tokens_.here() == before) tokens_.fail_expecting("a pipe operator, such as SELECT, WHERE, JOIN or AGGREGATE");
  }
  named_windows(select.windows);
  select.span = tokens_.span_from(begin);
  if (!select.has_keyword) select.hint_span = {select.span.end, select.span.end};
  return query_of(term_of(std::move(select)));
}

/// A SELECT * of the input, whose list the caller may change.
ast::Select Parser::piped_select(ast::Query input) {
  ast::Select* implied = implied_select(input);
  return implied != nullptr ? std::move(*implied) : all_of(piped_relation(std::move(input)));
}

ast::Relation Parser::piped_relation(ast::Query input) {
  if (ast::Select* implied = implied_select(input); implied != nullptr && !implied->where)
    return std::move(implied->from);
  ast::Relation relation = subquery_of(std::move(input));
  relation.is_piped = true;
  return relation;
}

/// Each assignment sees those before it.
ast::Select Parser::piped_assignments(ast::Query input) {
  for (;;) {
    ast::Select select = piped_select(std::move(input));
    std::string column_name = name();
    tokens_.expect("=");
    select.replacement = {expression(), {std::move(column_name)}};
    if (!tokens_.take(",")) return select;
    check_nesting(++stacked_);
    input = query_of(term_of(std::move(select)));
  }
}

/// The result has the keys, then the aggregates. A number among the keys counts the input's columns.
void Parser::piped_aggregate(ast::Select& select) {
  std::vector<ast::SelectItem> aggregates;
  if (!tokens_.at("GROUP")) aggregates = select_items();
  select.items.clear();
  if (tokens_.take_all({"GROUP", "BY"})) select.items = select_items();
  for (ast::SelectItem& key : select.items) {
    ast::Expression& value = key.expression;
    if (value.form == ast::Expression::Form::Literal && value.type == kInt)
      value.form = ast::Expression::Form::Position;
    const auto position = static_cast<std::int64_t>(select.group_by.size() + 1);
    select.group_by.push_back({.span = value.span, .value = position, .type = kInt});
  }
  std::ranges::move(aggregates, std::back_inserter(select.items));
}

}  // namespace joinsim::sql
