#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"
#include "sql/typing.h"

// The FROM clause.
namespace joinsim::sql {

/// As in Spark, a comma binds as tightly as JOIN: `a, b RIGHT JOIN c` joins c to both.
ast::Relation Parser::from_clause() {
  ast::Relation result = with_joins(single_relation());
  while (tokens_.take(",")) {
    ast::Relation join{.join_number = next_join_number()};
    ast::Relation right = single_relation();
    result = with_joins(combined(std::move(join), std::move(result), std::move(right)));
  }
  return result;
}

ast::Relation Parser::with_joins(ast::Relation first) {
  ast::Relation result = std::move(first);
  for (;;) {
    if (tokens_.take_all({"LATERAL", "VIEW"})) {
      result = lateral_view(std::move(result));
      continue;
    }
    if (tokens_.at_any({"PIVOT", "UNPIVOT"})) {
      ast::Relation turned = same_name(tokens_.next().text, "PIVOT") ? pivot() : unpivot();
      result = with_alias(stacked(std::move(turned), std::move(result)));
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

int Parser::next_join_number() {
  if (++joins_ >= ast::kMaxRelations)
    tokens_.fail(fmt::format("the query has more than the limit of {} joins", ast::kMaxRelations - 1));
  return joins_;
}

ast::Relation Parser::stacked(ast::Relation top, ast::Relation input) {
  check_nesting(++stacked_);
  top.span = tokens_.span_from(input.span.begin);
  top.inputs.push_back(std::move(input));
  return top;
}

ast::Relation Parser::grouped(ast::Relation input) {
  return stacked({.form = ast::Relation::Form::Group}, std::move(input));
}

ast::Relation Parser::combined(ast::Relation join, ast::Relation left, ast::Relation right) {
  join.form = ast::Relation::Form::Join;
  join.span = tokens_.span_from(left.span.begin);
  join.inputs.push_back(std::move(left));
  join.inputs.push_back(std::move(right));
  return join;
}

std::optional<ast::Relation> Parser::join_keywords() {
  if (!tokens_.at_any({"JOIN", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}))
    return std::nullopt;
  ast::Relation join{.join_number = next_join_number(), .is_natural = tokens_.take("NATURAL")};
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
  const std::size_t begin = tokens_.here();
  if ((tokens_.at("(", 1) || tokens_.at("(", 2)) && tokens_.take("LATERAL")) {
    ast::Relation lateral = single_relation();
    lateral.is_lateral = true;
    return lateral;
  }
  if (tokens_.at("VALUES") && at_query()) return inline_table();
  if (!tokens_.at("(")) return with_alias(named_relation());
  if (at_subquery()) {
    return with_alias({.form = ast::Relation::Form::Subquery, .span = {begin, begin}, .query = parenthesised_query()});
  }
  tokens_.next();
  ast::Relation inner = from_clause();
  tokens_.expect(")");
  inner.span = tokens_.span_from(begin);
  ast::Relation group = with_alias({.form = ast::Relation::Form::Group, .span = inner.span});
  return group.alias.empty() && !group.sample ? std::move(inner) : stacked(std::move(group), std::move(inner));
}

/// A table, or a function that makes rows. One that joinsim cannot see into is taken for a table: that of its first
/// argument if it reads files or changes, and otherwise that of its own name.
ast::Relation Parser::named_relation() {
  const std::size_t begin = tokens_.here();
  if (at_reserved_word() || !tokens_.at_name()) tokens_.fail_expecting("a table");
  ast::Relation relation;
  if (tokens_.at("(", 1) && (tokens_.at("RANGE") || find_generator(tokens_.peek().text) != nullptr)) {
    relation.form = ast::Relation::Form::Function;
    relation.condition = name_or_call();
    relation.span = tokens_.span_from(begin);
    return relation;
  }
  relation.path = table_name();
  if (tokens_.at("(")) {
    const std::string function = lower(relation.path.back()), first = tokens_.peek(1).text;
    if (tokens_.at(Token::Type::String, 1) && function == "table_changes")
      relation.path = Parser(first, zone_).dotted_name();
    if (tokens_.at(Token::Type::String, 1) && function.starts_with("read_"))
      std::ranges::copy(parts_of_path(first), std::back_inserter(relation.path));
    tokens_.skip();
  }
  skip_version();
  if (tokens_.at("(", 1) && tokens_.take("WITH")) tokens_.skip();
  relation.span = tokens_.span_from(begin);
  tables_.push_back({relation.path, relation.span});
  return relation;
}

/// The scenario describes the table as the query sees it, whichever version that is.
void Parser::skip_version() {
  if (tokens_.take("@")) tokens_.next();
  const std::size_t word = tokens_.at("FOR") ? 1 : 0;
  if (!tokens_.at_any({"VERSION", "SYSTEM_VERSION", "TIMESTAMP", "SYSTEM_TIME"}, word) || !tokens_.at("OF", word + 2))
    return;
  while (!tokens_.take("OF")) tokens_.next();
  const Level level(*this);
  calculation();
}

ast::Relation Parser::inline_table() {
  const std::size_t begin = tokens_.next().span.begin;
  return with_alias({.form = ast::Relation::Form::Values, .span = {begin, begin}, .rows = expressions()});
}

/// Spark takes a sample before the alias, and Databricks after it too.
ast::Relation Parser::with_alias(ast::Relation relation) {
  relation.sample = sample();
  relation.alias = optional_alias();
  if (!relation.alias.empty() && tokens_.at("(")) relation.column_names = name_list();
  if (!relation.sample) relation.sample = sample();
  relation.span = tokens_.span_from(relation.span.begin);
  return relation;
}

std::shared_ptr<const ast::Sample> Parser::sample() {
  if (!tokens_.take_all({"TABLESAMPLE", "("})) return nullptr;
  ast::Sample result;
  if (tokens_.take("BUCKET")) {
    result.share = whole_number();
    if (!tokens_.take_all({"OUT", "OF"})) tokens_.fail_expecting("OUT OF");
    result.share /= whole_number();
  } else if (tokens_.at(Token::Type::Number) && tokens_.at("PERCENT", 1)) {
    const ast::Expression percent = number();
    result.share = to_number(percent.value, percent.type) / 100;
    tokens_.next();
  } else {
    result.rows = expression();
    if (!tokens_.take("ROWS")) tokens_.fail_expecting("PERCENT or ROWS");
  }
  if (!(result.share <= 1)) tokens_.fail("a sample cannot be more than the whole table");
  tokens_.expect(")");
  if (tokens_.at("(", 1) && tokens_.take("REPEATABLE")) tokens_.skip();
  return std::make_shared<ast::Sample>(std::move(result));
}

ast::Relation Parser::lateral_view(ast::Relation input) {
  ast::Relation view{.form = ast::Relation::Form::LateralView, .is_outer = tokens_.take("OUTER")};
  view.condition = name_or_call();
  if (!tokens_.at("AS")) view.alias = optional_alias();
  if (std::string first = optional_alias(); !first.empty()) {
    view.column_names = {std::move(first)};
    while (tokens_.take(",")) view.column_names.push_back(name());
  }
  return stacked(std::move(view), std::move(input));
}

}  // namespace joinsim::sql
