#include "sql/parser.h"

// One SELECT, with FROM before or after its list.
namespace joinsim::sql {

ast::Select Parser::all_of(ast::Relation from) {
  const ast::Span span = from.span;
  return {.span = span,
          .hint_span = {span.end, span.end},
          .has_keyword = false,
          .is_standard = false,
          .items = {{{.form = ast::Expression::Form::Star, .span = span}}},
          .from = std::move(from)};
}

ast::Relation Parser::subquery_of(ast::Query query) {
  const ast::Span span = query.span;
  return {.form = ast::Relation::Form::Subquery, .span = span, .query = std::make_shared<ast::Query>(std::move(query))};
}

ast::Select Parser::select() {
  const std::size_t begin = tokens_.here();
  const bool has_from_first = tokens_.take("FROM");
  ast::Select result = has_from_first ? all_of(from_clause()) : ast::Select();
  std::optional<ast::Relation> transform;
  if (has_from_first && tokens_.at("INSERT"))
    tokens_.fail("joinsim does not support an INSERT after FROM", "Write each one as INSERT ... SELECT ... FROM");
  if (at_script()) {
    result.is_standard = false;
    result.has_keyword = false;
    const bool is_enclosed = tokens_.take_all({"SELECT", "TRANSFORM"});
    tokens_.next();
    result.items = select_items();
    if (is_enclosed) tokens_.expect(")");
    transform = script();
  } else if (!has_from_first || tokens_.at("SELECT")) {
    select_clause(result);
  }
  if (!has_from_first && tokens_.take("FROM")) {
    result.from = from_clause();
  } else {
    if (!has_from_first) result.from.span = tokens_.span_from(begin);
    while (tokens_.take_all({"LATERAL", "VIEW"})) result.from = lateral_view(std::move(result.from));
  }
  if (tokens_.take("WHERE")) result.where = expression();
  if (tokens_.take("GROUP")) group_by(result);
  if (tokens_.take("HAVING")) result.having = expression();
  named_windows(result.windows);
  if (tokens_.take("QUALIFY")) result.qualify = expression();
  named_windows(result.windows);
  result.span = tokens_.span_from(begin);
  if (!transform) {
    // A hint goes after a pipe of its own, and so after all of these clauses.
    if (!result.has_keyword) result.hint_span = {result.span.end, result.span.end};
    return result;
  }
  result.hint_span = {};
  return all_of(stacked(std::move(*transform), subquery_of(query_of(term_of(std::move(result))))));
}

void Parser::select_clause(ast::Select& select) {
  const std::size_t keyword_end = tokens_.peek().span.end;
  tokens_.expect("SELECT");
  hints(select);
  select.has_keyword = true;
  select.hint_span = tokens_.span_from(keyword_end);
  select.distinct = tokens_.take("DISTINCT");
  if (!select.distinct && !at_end_of_item(1)) tokens_.take("ALL");
  select.items = select_items();
}

void Parser::hints(ast::Select& select) {
  while (tokens_.take("/*+")) {
    while (!tokens_.take("*/")) {
      select.hints.push_back(name_or_call());
      tokens_.take(",");
    }
  }
}

std::vector<ast::SelectItem> Parser::select_items() {
  std::vector<ast::SelectItem> items;
  do {
    ast::SelectItem& item = items.emplace_back(ast::SelectItem{expression()});
    if (tokens_.take("AS") || (tokens_.at("(") && item.expression.form == ast::Expression::Form::Call)) {
      item.aliases = name_or_list();
    } else if (item.expression.form != ast::Expression::Form::Star) {
      if (std::string alias = optional_alias(); !alias.empty()) item.aliases = {std::move(alias)};
    }
  } while (tokens_.take(","));
  return items;
}

/// transform() and map() are functions too, but no script follows those.
bool Parser::at_script() const {
  if (tokens_.at_any({"MAP", "REDUCE"}))
    return tokens_.at_name(1) && tokens_.at_any({",", ".", "USING"}, 2) && !at_end_of_item(1);
  return tokens_.at("SELECT") && tokens_.at("TRANSFORM", 1) && tokens_.at("(", 2) &&
         (tokens_.at_any({"USING", "RECORDWRITER"}, 3 + tokens_.peek(2).reach) ||
          tokens_.at("FORMAT", 4 + tokens_.peek(2).reach));
}

/// USING 'script' AS (a, b int). How rows are written for the script changes no plan.
ast::Relation Parser::script() {
  const auto skip_formats = [&] {
    while (tokens_.at(Token::Type::String) || (tokens_.at("AS") && tokens_.at(Token::Type::String, 1)) ||
           tokens_.at_any({"ROW",    "FORMAT",     "SERDE", "WITH",    "SERDEPROPERTIES", "(",           "DELIMITED",
                           "FIELDS", "TERMINATED", "BY",    "ESCAPED", "COLLECTION",      "ITEMS",       "MAP",
                           "KEYS",   "LINES",      "NULL",  "DEFINED", "RECORDWRITER",    "RECORDREADER"}))
      tokens_.skip();
  };
  skip_formats();
  tokens_.expect("USING");
  if (!tokens_.at(Token::Type::String)) tokens_.fail_expecting("a script in quotes");
  tokens_.next();
  ast::Relation result{.form = ast::Relation::Form::Script, .script_columns = {{"key", kString}, {"value", kString}}};
  if (tokens_.take("AS")) {
    result.script_columns.clear();
    const bool is_enclosed = tokens_.take("(");
    do {
      std::string column_name = name();
      const bool is_text = at_end_of_item(0) || tokens_.at_any({"ROW", "RECORDREADER"});
      result.script_columns.push_back({std::move(column_name), is_text ? kString : data_type()});
    } while (tokens_.take(","));
    if (is_enclosed) tokens_.expect(")");
  }
  skip_formats();
  return result;
}

}  // namespace joinsim::sql
