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

ast::Statement Parser::statement() {
  ast::Statement result;
  auto with = with_clause();
  if (tokens_.take("INSERT")) {
    result.target = insert_target();
  } else if (tokens_.take("CREATE")) {
    result.target = create_target();
  }
  result.query = query();
  result.query.with.insert(result.query.with.begin(), with.begin(), with.end());
  tokens_.take(";");
  if (tokens_.peek().type != Token::Type::End) tokens_.fail_expecting("the end of the query");
  return result;
}

ast::Target Parser::insert_target() {
  ast::Target target;
  if (!tokens_.take("OVERWRITE")) tokens_.expect("INTO");
  tokens_.take("TABLE");
  target.span = tokens_.peek().span;
  target.path = dotted_name();
  if (!tokens_.take("PARTITION")) return target;
  tokens_.expect("(");
  do {
    const std::string partition_column = name();
    if (tokens_.take("=")) {
      primary();
    } else {
      target.partitioned_by.push_back(partition_column);
    }
  } while (tokens_.take(","));
  tokens_.expect(")");
  return target;
}

ast::Target Parser::create_target() {
  ast::Target target{.creates = true};
  if (tokens_.take("OR")) tokens_.expect("REPLACE");
  tokens_.expect("TABLE");
  if (tokens_.take("IF")) {
    tokens_.expect("NOT");
    tokens_.expect("EXISTS");
  }
  target.span = tokens_.peek().span;
  target.path = dotted_name();
  const auto names_after_by = [&] {
    tokens_.expect("BY");
    return name_list();
  };
  while (!tokens_.take("AS")) {
    if (tokens_.take("USING")) {
      target.format = lower(name());
    } else if (tokens_.take("PARTITIONED")) {
      target.partitioned_by = names_after_by();
    } else if (tokens_.take("CLUSTERED")) {
      target.clustered_by = names_after_by();
      if (tokens_.take("SORTED")) target.sorted_by = names_after_by();
      tokens_.expect("INTO");
      target.buckets = static_cast<int>(whole_number());
      tokens_.expect("BUCKETS");
    } else if (tokens_.take("LOCATION")) {
      primary();
    } else {
      tokens_.fail_expecting("AS");
    }
  }
  return target;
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

/// As in Spark, a comma binds as tightly as JOIN: `a, b RIGHT JOIN c` joins c to both.
ast::Relation Parser::from_clause() {
  ast::Relation result = with_joins(single_relation());
  while (tokens_.take(",")) {
    ast::Relation join{.join_number = ++joins_};
    ast::Relation right = single_relation();
    result = with_joins(combined(std::move(join), std::move(result), std::move(right)));
  }
  return result;
}

ast::Relation Parser::with_joins(ast::Relation first) {
  ast::Relation result = std::move(first);
  for (int views = 0;;) {
    if (tokens_.take("LATERAL")) {
      check_nesting(++views);
      result = lateral_view(std::move(result));
      continue;
    }
    auto join = join_keywords();
    if (!join) return result;
    ast::Relation right = single_relation();
    if (tokens_.take("ON")) {
      join->condition = expression();
    } else if (tokens_.take("USING")) {
      join->column_names = name_list();
    }
    result = combined(std::move(*join), std::move(result), std::move(right));
  }
}

ast::Relation Parser::combined(ast::Relation join, ast::Relation left, ast::Relation right) {
  if (joins_ >= ast::kMaxRelations)
    tokens_.fail(fmt::format("the query has more than the limit of {} joins", ast::kMaxRelations - 1));
  join.form = ast::Relation::Form::Join;
  join.span = tokens_.span_from(left.span.begin);
  join.inputs.push_back(std::move(left));
  join.inputs.push_back(std::move(right));
  return join;
}

std::optional<ast::Relation> Parser::join_keywords() {
  if (!tokens_.at_any({"JOIN", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}))
    return std::nullopt;
  ast::Relation join{.join_number = ++joins_, .is_natural = tokens_.take("NATURAL")};
  join.is_cross = tokens_.take("CROSS");
  if (tokens_.take("LEFT")) {
    join.type = JoinType::LeftOuter;
  } else if (tokens_.take("RIGHT")) {
    join.type = JoinType::RightOuter;
  } else if (tokens_.take("FULL")) {
    join.type = JoinType::FullOuter;
  }
  const bool keeps_left = join.type == JoinType::Inner || join.type == JoinType::LeftOuter;
  if (keeps_left && tokens_.take("SEMI")) {
    join.type = JoinType::LeftSemi;
  } else if (keeps_left && tokens_.take("ANTI")) {
    join.type = JoinType::LeftAnti;
  } else {
    tokens_.take(join.type == JoinType::Inner ? "INNER" : "OUTER");
  }
  tokens_.expect("JOIN");
  return join;
}

ast::Relation Parser::single_relation() {
  const Level level(*this);
  const std::size_t begin = tokens_.peek().span.begin;
  std::size_t parentheses = 0;
  while (parentheses <= ast::kMaxNesting && tokens_.at("(", parentheses)) ++parentheses;
  ast::Relation relation;
  if (parentheses == 0) {
    if (at_reserved_word()) tokens_.fail_expecting("a table");
    relation.path = dotted_name();
  } else if (tokens_.at("SELECT", parentheses) || tokens_.at("WITH", parentheses)) {
    relation.form = ast::Relation::Form::Subquery;
    relation.query = parenthesised_query();
  } else {
    tokens_.next();
    if (tokens_.at("VALUES")) tokens_.fail_expecting("a table");
    relation = with_joins(single_relation());
    tokens_.expect(")");
    relation.span = tokens_.span_from(begin);
    return relation;
  }
  relation.alias = optional_alias();
  if (!relation.alias.empty() && tokens_.at("(")) relation.column_names = name_list();
  relation.span = tokens_.span_from(begin);
  return relation;
}

ast::Relation Parser::lateral_view(ast::Relation input) {
  tokens_.expect("VIEW");
  ast::Relation view{.form = ast::Relation::Form::LateralView, .is_outer = tokens_.take("OUTER")};
  view.condition = name_or_call();
  if (!tokens_.at("AS")) view.alias = name();
  if (std::string first = optional_alias(); !first.empty()) {
    view.column_names = {std::move(first)};
    while (tokens_.take(",")) view.column_names.push_back(name());
  }
  view.span = tokens_.span_from(input.span.begin);
  view.inputs.push_back(std::move(input));
  return view;
}

bool Parser::at_reserved_word() const {
  return tokens_.at_any({"FROM",    "WHERE",       "GROUP",   "HAVING", "ORDER",  "LIMIT",   "UNION",   "INTERSECT",
                         "EXCEPT",  "MINUS",       "ON",      "USING",  "JOIN",   "NATURAL", "INNER",   "CROSS",
                         "LEFT",    "RIGHT",       "FULL",    "OUTER",  "SEMI",   "ANTI",    "LATERAL", "SELECT",
                         "AND",     "OR",          "WHEN",    "THEN",   "ELSE",   "AS",      "VALUES",  "PIVOT",
                         "UNPIVOT", "TABLESAMPLE", "QUALIFY", "OFFSET", "WINDOW", "RLIKE",   "ESCAPE",  "FILTER"}) ||
         (tokens_.at_any({"CLUSTER", "DISTRIBUTE", "SORT"}) && tokens_.at("BY", 1));
}

std::string Parser::optional_alias() {
  if (tokens_.take("AS")) return name();
  const auto type = tokens_.peek().type;
  return type == Token::Type::QuotedName || (type == Token::Type::Word && !at_reserved_word()) ? name() : "";
}

std::string Parser::name() {
  const auto type = tokens_.peek().type;
  if (type != Token::Type::Word && type != Token::Type::QuotedName) tokens_.fail_expecting("a name");
  return tokens_.next().text;
}

std::vector<std::string> Parser::dotted_name() {
  std::vector<std::string> path{name()};
  while (tokens_.at(".") && !tokens_.at("*", 1)) {
    tokens_.next();
    path.push_back(name());
  }
  return path;
}

std::vector<std::string> Parser::name_list() {
  std::vector<std::string> names;
  tokens_.expect("(");
  do {
    names.push_back(name());
  } while (tokens_.take(","));
  tokens_.expect(")");
  return names;
}

double Parser::whole_number() {
  const auto value = tokens_.peek().type == Token::Type::Number ? parse_value(tokens_.peek().text, kInt) : std::nullopt;
  if (!value) tokens_.fail_expecting("a whole number below 2^31");
  tokens_.next();
  return to_number(*value, kInt);
}

}  // namespace joinsim::sql
