#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// A query: WITH, its terms and the operators between them, and the clauses that order and limit the result.
namespace joinsim::sql {

Parser::Level::Level(Parser& parser) : parser_(parser) { parser.check_nesting(++parser.nesting_); }

void Parser::check_nesting(int depth) const {
  if (depth > ast::kMaxNesting)
    tokens_.fail(fmt::format("the query nests deeper than the limit of {} levels", ast::kMaxNesting));
}

std::vector<ast::CommonTable> Parser::with_clause() {
  std::vector<ast::CommonTable> tables;
  if (!tokens_.take("WITH")) return tables;
  const bool may_recur = tokens_.at_name(1) && !tokens_.at("AS", 1) && tokens_.take("RECURSIVE");
  do {
    const auto is_defined = [&](const ast::CommonTable& earlier) {
      return same_name(earlier.name, tokens_.peek().text);
    };
    if (std::ranges::any_of(tables, is_defined))
      tokens_.fail(fmt::format("WITH defines '{}' twice", tokens_.peek().text));
    if (std::ssize(tables) == ast::kMaxSelects)
      tokens_.fail(fmt::format("the query has more than the limit of {} SELECTs", ast::kMaxSelects));
    ast::CommonTable table{.name = name()};
    if (tokens_.at("(") && !at_subquery()) table.column_names = name_list();
    if (tokens_.take_all({"MAX", "RECURSION", "LEVEL"})) table.most_levels = whole_number();
    tokens_.take("AS");
    const auto read_before = std::ssize(tables_);
    table.query = parenthesised_query();
    table.is_recursive = may_recur && std::any_of(tables_.begin() + read_before, tables_.end(), [&](const auto& read) {
                           return read.path.size() == 1 && same_name(read.path[0], table.name);
                         });
    tables.push_back(std::move(table));
  } while (tokens_.take(","));
  return tables;
}

ast::Query Parser::query() {
  const Level level(*this);
  const std::size_t begin = tokens_.here();
  auto with = with_clause();
  ast::Query result = query_of(term());
  // Parentheses round all that is ordered hide none of its tables' columns.
  if (const auto inner = result.terms[0].query; inner && (tokens_.at(")") || at_organization()) &&
                                                inner->with.empty() && inner->ordering.empty() && !inner->limit &&
                                                !inner->offset)
    result.terms = inner->terms;
  for (;;) {
    set_operations(result);
    organization(result);
    result.span = tokens_.span_from(result.span.begin);
    if (!tokens_.take("|>")) break;
    result = piped(std::move(result));
  }
  result.with = std::move(with);
  result.span.begin = begin;
  return result;
}

std::shared_ptr<const ast::Query> Parser::parenthesised_query() {
  tokens_.expect("(");
  auto result = std::make_shared<ast::Query>(query());
  tokens_.expect(")");
  return result;
}

/// A query in parentheses may only be the first table of a join, or the first value of a sum. What follows it tells.
bool Parser::at_query(std::size_t ahead) const {
  for (const std::size_t first = ahead; tokens_.at("(", ahead); ++ahead) {
    check_nesting(static_cast<int>(ahead - first));
    const std::size_t after = ahead + tokens_.peek(ahead).reach + 1;
    if (!tokens_.at(Token::Type::End, after) &&
        !tokens_.at_any({")", ";", "|>", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "CLUSTER", "DISTRIBUTE",
                         "SORT", "WINDOW", "LIMIT", "OFFSET"},
                        after))
      return false;
  }
  if (tokens_.at_any({"SELECT", "WITH", "FROM"}, ahead)) return !tokens_.at_any({",", ")"}, ahead + 1);
  if (tokens_.at("TABLE", ahead)) return tokens_.at_name(ahead + 1) && !at_end_of_item(ahead + 1);
  return tokens_.at("VALUES", ahead) && !at_end_of_item(ahead + 1) &&
         (tokens_.at("(", ahead + 1) || !tokens_.at(Token::Type::Symbol, ahead + 1));
}

bool Parser::at_subquery() const { return tokens_.at("(") && at_query(1); }

ast::Query Parser::query_of(ast::Term term) {
  const ast::Span span = term.span;
  return {.span = span, .terms = list_of(std::move(term))};
}

ast::Term Parser::term_of(ast::Query query) {
  const ast::Span span = query.span;
  return {.query = std::make_shared<ast::Query>(std::move(query)), .span = span};
}

ast::Term Parser::term_of(ast::Select select) {
  const ast::Span span = select.span;
  return {.select = std::move(select), .span = span};
}

/// INTERSECT binds more tightly than UNION and EXCEPT, so a run of it that follows one becomes a term of its own.
void Parser::set_operations(ast::Query& query) {
  const auto add_operand = [&](std::vector<ast::Term>& terms) {
    const auto op = tokens_.at("UNION")       ? ast::SetOperator::Union
                    : tokens_.at("INTERSECT") ? ast::SetOperator::Intersect
                                              : ast::SetOperator::Except;
    tokens_.next();
    const bool keeps_all = tokens_.take("ALL");
    if (!keeps_all) tokens_.take("DISTINCT");
    const int join_number = op == ast::SetOperator::Union || keeps_all ? 0 : next_join_number();
    if (op != ast::SetOperator::Union && keeps_all) check_nesting(++stacked_);
    if (auto& before = terms.back().select; before && op == ast::SetOperator::Intersect) before->is_operand = true;
    ast::Term& operand = terms.emplace_back(term());
    operand.op = op;
    operand.drops_duplicates = !keeps_all;
    operand.join_number = join_number;
    if (operand.select) operand.select->is_operand = true;
  };
  while (tokens_.at("INTERSECT")) add_operand(query.terms);
  while (tokens_.at_any({"UNION", "EXCEPT", "MINUS"})) {
    add_operand(query.terms);
    if (!tokens_.at("INTERSECT")) continue;
    ast::Term& last = query.terms.back();
    ast::Query run = query_of({std::exchange(last.select, {}), std::exchange(last.query, {}), {}, false, 0, last.span});
    while (tokens_.at("INTERSECT")) add_operand(run.terms);
    last.span = run.span = tokens_.span_from(run.span.begin);
    last.query = std::make_shared<ast::Query>(std::move(run));
  }
}

ast::Term Parser::term() {
  const std::size_t begin = tokens_.here();
  ast::Term result;
  if (tokens_.at("(")) {
    result.query = parenthesised_query();
  } else if (tokens_.take("TABLE")) {
    result.select = all_of(named_relation());
  } else if (tokens_.at("VALUES")) {
    result.select = all_of(with_joins(inline_table()));
  } else {
    result.select = select();
  }
  result.span = tokens_.span_from(begin);
  return result;
}

bool Parser::at_organization() const {
  return tokens_.at_any({"ORDER", "CLUSTER", "DISTRIBUTE", "SORT", "LIMIT", "OFFSET"});
}

void Parser::organization(ast::Query& query) {
  const auto take_by = [&](std::string_view word) {
    const bool is_there = tokens_.take(word);
    if (is_there) tokens_.expect("BY");
    return is_there;
  };
  ast::Ordering& ordering = query.ordering;
  ordering.is_global = take_by("ORDER");
  if (ordering.is_global) {
    ordering.keys = sort_items();
  } else if (take_by("CLUSTER")) {
    ordering.distribute_by = expressions();
    for (const ast::Expression& key : ordering.distribute_by) ordering.keys.push_back({key});
  } else {
    if (take_by("DISTRIBUTE")) ordering.distribute_by = expressions();
    if (take_by("SORT")) ordering.keys = sort_items();
  }
  if (auto& select = query.terms.back().select) named_windows(select->windows);
  if (tokens_.take("LIMIT") && !tokens_.take("ALL")) query.limit = expression();
  if (tokens_.take("OFFSET")) query.offset = expression();
}

std::vector<ast::OrderItem> Parser::sort_items() {
  std::vector<ast::OrderItem> items;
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

}  // namespace joinsim::sql
