#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// What may stand round a query: views defined before it, EXPLAIN, INSERT and CREATE.
namespace joinsim::sql {

ast::Statement parse(std::string_view text, const TimeZone& zone) { return Parser(text, zone).statement(); }

ast::Statement Parser::statement() {
  ast::Statement result;
  const auto at_end = [&] {
    while (tokens_.take(";")) continue;
    return tokens_.at(Token::Type::End);
  };
  for (;;) {
    if (tokens_.at("USE")) {
      while (!tokens_.at(Token::Type::End) && !tokens_.take(";")) tokens_.next();
      continue;
    }
    if (tokens_.take("EXPLAIN") && tokens_.at_any({"LOGICAL", "FORMATTED", "EXTENDED", "CODEGEN", "COST"}))
      tokens_.next();
    auto view = view_definition();
    if (!view) break;
    if (!tokens_.at(";") && !tokens_.at(Token::Type::End)) tokens_.fail_expecting("the end of the query");
    if (at_end()) {
      result.query = *view->query;
      result.tables = std::move(tables_);
      return result;
    }
    check_nesting(++stacked_);
    result.views.push_back(std::move(*view));
  }
  refuse_other_statements();
  const std::size_t begin = tokens_.here();
  auto with = with_clause();
  refuse_other_statements();
  if (tokens_.take("INSERT")) {
    result.target = insert_target();
  } else if (tokens_.at_any({"CREATE", "REPLACE"})) {
    result.target = create_target();
  }
  result.query = query();
  if (result.target) {
    std::ranges::move(with, std::back_inserter(result.views));
  } else {
    result.query.with.insert(result.query.with.begin(), with.begin(), with.end());
    result.query.span.begin = begin;
  }
  if (!tokens_.at(";") && !tokens_.at(Token::Type::End)) tokens_.fail_expecting("the end of the query");
  if (!at_end()) tokens_.fail("joinsim takes one query at a time", "Leave out the others, or make them views");
  result.tables = std::move(tables_);
  return result;
}

void Parser::refuse_other_statements() const {
  if (tokens_.at_any({"MERGE", "UPDATE", "DELETE"})) {
    tokens_.fail(fmt::format("joinsim does not support {}, which each table format plans in its own way",
                             upper(tokens_.peek().text)),
                 "Write the join that finds its rows as a SELECT");
  }
  if (tokens_.at("SET")) tokens_.fail("joinsim does not read SET", "Give the setting with --conf, or under `conf`");
}

/// CREATE VIEW or CACHE TABLE, which name a query and write nothing.
std::optional<ast::CommonTable> Parser::view_definition() {
  std::size_t length = 0;
  while (tokens_.at_any({"CREATE", "OR", "REPLACE", "GLOBAL", "TEMP", "TEMPORARY", "CACHE", "LAZY"}, length)) ++length;
  if (length == 0 || !tokens_.at(tokens_.at("CACHE") ? "TABLE" : "VIEW", length)) return std::nullopt;
  for (++length; length > 0; --length) tokens_.next();
  tokens_.take_all({"IF", "NOT", "EXISTS"});
  ast::CommonTable view{.name = dotted_name().back()};
  if (tokens_.at("(") && !at_query()) view.column_names = leading_names();
  ast::Target unused;
  table_clauses(unused);
  view.query = std::make_shared<ast::Query>(query());
  return view;
}

ast::Target Parser::insert_target() {
  ast::Target target{.overwrites = tokens_.take("OVERWRITE")};
  if (!target.overwrites) tokens_.expect("INTO");
  target.span = tokens_.peek().span;
  if (tokens_.take_all({"LOCAL", "DIRECTORY"}) ||
      ((tokens_.at(Token::Type::String, 1) || tokens_.at("USING", 1)) && tokens_.take("DIRECTORY"))) {
    target.creates = true;
    target.path = {"directory"};
    table_clauses(target);
    return target;
  }
  tokens_.take("TABLE");
  target.span = tokens_.peek().span;
  target.path = table_name();
  if (tokens_.at("(", 1) && tokens_.take("WITH")) tokens_.skip();
  const std::size_t begin = tokens_.span_from(0).end;
  inserted_columns(target);
  target.columns_span = tokens_.span_from(begin);
  if (tokens_.take_all({"REPLACE", "WHERE"})) expression();
  return target;
}

void Parser::inserted_columns(ast::Target& target) {
  if (tokens_.take_all({"PARTITION", "("})) {
    do {
      std::string partition_column = name();
      const bool is_fixed = tokens_.take("=");
      if (is_fixed) signed_value();
      (is_fixed ? target.fixed_partitions : target.partitioned_by).push_back(std::move(partition_column));
    } while (tokens_.take(","));
    tokens_.expect(")");
  }
  tokens_.take_all({"IF", "NOT", "EXISTS"});
  target.by_name = tokens_.take_all({"BY", "NAME"});
  if (tokens_.at("(") && !at_subquery()) target.columns = name_list();
}

ast::Target Parser::create_target() {
  ast::Target target{.creates = true};
  while (tokens_.at_any({"CREATE", "OR", "REPLACE", "REFRESH", "EXTERNAL", "TEMP", "TEMPORARY", "STREAMING", "LIVE"}))
    tokens_.next();
  if (!tokens_.take_all({"MATERIALIZED", "VIEW"})) tokens_.expect("TABLE");
  tokens_.take_all({"IF", "NOT", "EXISTS"});
  target.span = tokens_.peek().span;
  target.path = table_name();
  table_clauses(target);
  return target;
}

/// Reads up to the query. Only the format, the partitions and the buckets bear on the plan, so it passes over the rest.
void Parser::table_clauses(ast::Target& target) {
  while (!tokens_.at("SELECT") && !(tokens_.at("(") && at_query())) {
    if (tokens_.at(Token::Type::End) || tokens_.at(";")) tokens_.fail_expecting("AS and a query");
    if (tokens_.at("AS") && at_query(1)) {
      tokens_.next();
      return;
    }
    if (tokens_.at_any({"WITH", "FROM", "VALUES"}) && target.path == std::vector<std::string>{"directory"} &&
        !tokens_.at("SERDEPROPERTIES", 1))
      return;
    if (tokens_.take("USING") || tokens_.take_all({"STORED", "AS"})) {
      target.format = lower(dotted_name().back());
    } else if (tokens_.take_all({"PARTITIONED", "BY"})) {
      partition_fields(target);
    } else if (tokens_.take_all({"CLUSTERED", "BY"})) {
      target.clustered_by = name_list();
      if (tokens_.take_all({"SORTED", "BY"})) target.sorted_by = leading_names();
      tokens_.expect("INTO");
      target.buckets = whole_number();
      tokens_.expect("BUCKETS");
    } else {
      tokens_.skip();
    }
  }
}

/// Columns, with or without their types, and transforms of them.
void Parser::partition_fields(ast::Target& target) {
  tokens_.expect("(");
  do {
    if (tokens_.at("(", 1)) {
      target.partition_transforms.push_back(name_or_call());
      continue;
    }
    target.partitioned_by.push_back(name());
    while (!tokens_.at_any({",", ")"}) && !tokens_.at(Token::Type::End)) tokens_.skip();
  } while (tokens_.take(","));
  tokens_.expect(")");
}

/// The name at the start of each item of a list, such as (a COMMENT 'first', b DESC).
std::vector<std::string> Parser::leading_names() {
  std::vector<std::string> names;
  tokens_.expect("(");
  do {
    names.push_back(name());
    while (!tokens_.at_any({",", ")"}) && !tokens_.at(Token::Type::End)) tokens_.skip();
  } while (tokens_.take(","));
  tokens_.expect(")");
  return names;
}

}  // namespace joinsim::sql
