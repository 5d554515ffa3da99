#include <fmt/format.h>

#include "core/text.h"
#include "sql/parser.h"

namespace joinsim::sql {

ast::Statement parse(std::string_view text, const TimeZone& zone) { return Parser(text, zone).statement(); }

Parser::Level::Level(Parser& parser) : parser_(parser) { parser.check_nesting(++parser.nesting_); }

void Parser::check_nesting(int depth) const {
  if (depth > ast::kMaxNesting)
    tokens_.fail(fmt::format("the query nests deeper than the limit of {} levels", ast::kMaxNesting));
}

std::vector<ast::CommonTable> Parser::with_clause() {
  std::vector<ast::CommonTable> tables;
  if (!tokens_.take("WITH")) return tables;
  if (tokens_.at("RECURSIVE")) tokens_.fail_expecting("a name");
  do {
    const auto is_defined = [&](const ast::CommonTable& earlier) {
      return same_name(earlier.name, tokens_.peek().text);
    };
    if (std::ranges::any_of(tables, is_defined))
      tokens_.fail(fmt::format("WITH defines '{}' twice", tokens_.peek().text));
    ast::CommonTable table{.name = name()};
    if (tokens_.at("(") && !at_subquery()) table.column_names = name_list();
    tokens_.take("AS");
    table.query = parenthesised_query();
    tables.push_back(std::move(table));
  } while (tokens_.take(","));
  return tables;
}

ast::Query Parser::query() {
  const Level level(*this);
  ast::Query result{.with = with_clause()};
  result.terms.push_back(term());
  while (tokens_.take("UNION")) {
    const bool keeps_all = tokens_.take("ALL");
    if (!keeps_all) tokens_.take("DISTINCT");
    result.terms.push_back(term());
    result.terms.back().drops_duplicates = !keeps_all;
    if (auto& select = result.terms.back().select) select->follows_union = true;
  }
  result.order_by = order_by();
  if (tokens_.take("LIMIT") && !tokens_.take("ALL")) result.limit = whole_number();
  return result;
}

std::shared_ptr<const ast::Query> Parser::parenthesised_query() {
  tokens_.expect("(");
  auto result = std::make_shared<ast::Query>(query());
  tokens_.expect(")");
  return result;
}

bool Parser::at_subquery() const { return tokens_.at("(") && (tokens_.at("SELECT", 1) || tokens_.at("WITH", 1)); }

ast::Term Parser::term() {
  const std::size_t begin = tokens_.peek().span.begin;
  ast::Term result;
  if (tokens_.at("(")) {
    result.query = parenthesised_query();
  } else {
    result.select = select();
  }
  result.span = tokens_.span_from(begin);
  return result;
}

ast::Select Parser::select() {
  const ast::Span keyword = tokens_.peek().span;
  tokens_.expect("SELECT");
  ast::Select result;
  hints(result);
  result.hint_span = tokens_.span_from(keyword.end);
  result.distinct = tokens_.take("DISTINCT");
  if (!result.distinct) tokens_.take("ALL");
  do {
    ast::SelectItem& item = result.items.emplace_back(ast::SelectItem{expression()});
    if (tokens_.at("(", 1) && tokens_.take("AS")) {
      item.aliases = name_list();
    } else if (item.expression.form != ast::Expression::Form::Star) {
      if (std::string alias = optional_alias(); !alias.empty()) item.aliases = {std::move(alias)};
    }
  } while (tokens_.take(","));
  tokens_.expect("FROM");
  result.from = from_clause();
  if (tokens_.take("WHERE")) result.where = expression();
  if (tokens_.take("GROUP")) {
    tokens_.expect("BY");
    if (tokens_.at_any({"ROLLUP", "CUBE", "GROUPING"})) tokens_.fail_expecting("a column");
    result.group_by_all = tokens_.take("ALL");
    if (!result.group_by_all) result.group_by = expressions();
    if (tokens_.take("WITH")) tokens_.fail_expecting("HAVING");
  }
  if (tokens_.take("HAVING")) result.having = expression();
  result.span = tokens_.span_from(keyword.begin);
  return result;
}

void Parser::hints(ast::Select& select) {
  while (tokens_.take("/*+")) {
    while (!tokens_.take("*/")) {
      select.hints.push_back(name_or_call());
      tokens_.take(",");
    }
  }
}

std::vector<ast::OrderItem> Parser::order_by() {
  std::vector<ast::OrderItem> items;
  if (!tokens_.take("ORDER")) return items;
  tokens_.expect("BY");
  do {
    ast::OrderItem item{expression()};
    item.ascending = tokens_.take("ASC") || !tokens_.take("DESC");
    item.nulls_first = item.ascending;
    if (tokens_.take("NULLS")) {
      item.nulls_first = tokens_.take("FIRST");
      if (!item.nulls_first) tokens_.expect("LAST");
    }
    items.push_back(std::move(item));
  } while (tokens_.take(","));
  return items;
}

double Parser::whole_number() {
  const auto value = tokens_.peek().type == Token::Type::Number ? parse_value(tokens_.peek().text, kInt) : std::nullopt;
  if (!value) tokens_.fail_expecting("a whole number below 2^31");
  tokens_.next();
  return to_number(*value, kInt);
}

}  // namespace joinsim::sql
