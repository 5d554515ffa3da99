#include <fmt/format.h>

#include "sql/parser.h"

// MERGE, UPDATE and DELETE.
namespace joinsim::sql {

ast::Change Parser::change() {
  ast::Change result;
  if (tokens_.take("MERGE")) {
    tokens_.take_all({"WITH", "SCHEMA", "EVOLUTION"});
    tokens_.expect("INTO");
    result.target = changed_table();
    tokens_.expect("USING");
    result.join_number = next_join_number();
    result.source = single_relation();
    tokens_.expect("ON");
    result.condition = expression();
    do {
      result.actions.push_back(merge_action());
    } while (tokens_.at("WHEN"));
    return result;
  }
  ast::Action& action = result.actions.emplace_back(ast::Action{.deletes = tokens_.take("DELETE")});
  tokens_.expect(action.deletes ? "FROM" : "UPDATE");
  result.target = changed_table();
  if (!action.deletes) {
    tokens_.expect("SET");
    assignments(action);
  }
  if (tokens_.take("WHERE")) result.condition = expression();
  return result;
}

ast::Relation Parser::changed_table() {
  const std::size_t begin = tokens_.here();
  ast::Relation table{.path = table_name()};
  if (!tokens_.at("SET")) table.alias = optional_alias();
  table.span = tokens_.span_from(begin);
  return table;
}

ast::Action Parser::merge_action() {
  using When = ast::Action::When;
  ast::Action action{.span = tokens_.peek().span};
  tokens_.expect("WHEN");
  if (tokens_.take("NOT")) action.when = When::NotMatched;
  tokens_.expect("MATCHED");
  if (action.when == When::NotMatched && !tokens_.take_all({"BY", "TARGET"}) && tokens_.take_all({"BY", "SOURCE"}))
    action.when = When::NotMatchedBySource;
  if (tokens_.take("AND")) action.condition = expression();
  tokens_.expect("THEN");
  if (action.when == When::NotMatched) {
    tokens_.expect("INSERT");
    action.takes_all = tokens_.take("*");
    if (!action.takes_all) inserted_values(action);
    return action;
  }
  action.deletes = tokens_.take("DELETE");
  if (action.deletes) return action;
  if (!tokens_.take_all({"UPDATE", "SET"})) tokens_.fail_expecting("UPDATE SET or DELETE");
  action.takes_all = action.when == When::Matched && tokens_.take("*");
  if (!action.takes_all) assignments(action);
  return action;
}

void Parser::assignments(ast::Action& action) {
  do {
    ast::Expression column = assigned_column();
    tokens_.expect("=");
    action.assignments.push_back({std::move(column), expression()});
  } while (tokens_.take(","));
}

void Parser::inserted_values(ast::Action& action) {
  tokens_.expect("(");
  do {
    action.assignments.push_back({assigned_column()});
  } while (tokens_.take(","));
  tokens_.expect(")");
  tokens_.expect("VALUES");
  tokens_.expect("(");
  std::vector<ast::Expression> values = expressions();
  if (values.size() != action.assignments.size())
    tokens_.fail(fmt::format("{} values are given for {} columns", values.size(), action.assignments.size()));
  tokens_.expect(")");
  for (std::size_t i = 0; i < values.size(); ++i) action.assignments[i].value = std::move(values[i]);
}

ast::Expression Parser::assigned_column() {
  const std::size_t begin = tokens_.here();
  std::vector<std::string> path = dotted_name();
  return {.form = ast::Expression::Form::Name, .span = tokens_.span_from(begin), .path = std::move(path)};
}

}  // namespace joinsim::sql
