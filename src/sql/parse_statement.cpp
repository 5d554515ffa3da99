#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// One statement that runs: a query, with any INSERT or CREATE round it, or a change.
namespace joinsim::sql {

void Parser::running_statement(ast::Statement& result) {
  const std::size_t begin = tokens_.here();
  auto with = with_clause();
  const bool changes = tokens_.at_any({"MERGE", "UPDATE", "DELETE"});
  result.verb = changes || tokens_.at_any({"INSERT", "CREATE", "REPLACE"}) ? upper(tokens_.peek().text) : "SELECT";
  if (changes) {
    result.change = change();
  } else if (tokens_.take("INSERT")) {
    result.target = insert_target();
  } else if (tokens_.at_any({"CREATE", "REPLACE"})) {
    result.target = create_target();
  }
  result.query = changes ? all_rows_of(result.change->target.path, result.change->target.span) : query();
  if (result.target || changes) {
    std::ranges::move(with, std::back_inserter(result.views));
  } else {
    result.query.with.insert(result.query.with.begin(), with.begin(), with.end());
    result.query.span.begin = begin;
  }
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
