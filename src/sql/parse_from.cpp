#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "sql/parser.h"

// The FROM clause.
namespace joinsim::sql {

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

}  // namespace joinsim::sql
