#include "sql/parser.h"

// PIVOT and UNPIVOT, from after their keyword.
namespace joinsim::sql {

ast::Relation Parser::pivot() {
  ast::Pivot result;
  tokens_.expect("(");
  result.aggregates = select_items();
  tokens_.expect("FOR");
  ast::Expression columns = primary();
  result.columns = columns.form == ast::Expression::Form::Tuple ? std::move(columns.args) : list_of(std::move(columns));
  tokens_.expect("IN");
  tokens_.expect("(");
  result.values = select_items();
  tokens_.expect(")");
  tokens_.expect(")");
  return {.form = ast::Relation::Form::Pivot, .pivot = std::make_shared<ast::Pivot>(std::move(result))};
}

ast::Relation Parser::unpivot() {
  ast::Unpivot result{.keeps_nulls = tokens_.take_all({"INCLUDE", "NULLS"})};
  tokens_.take_all({"EXCLUDE", "NULLS"});
  tokens_.expect("(");
  result.value_names = name_or_list();
  tokens_.expect("FOR");
  result.label_name = name();
  tokens_.expect("IN");
  tokens_.expect("(");
  result.columns = select_items();
  tokens_.expect(")");
  tokens_.expect(")");
  return {.form = ast::Relation::Form::Unpivot, .unpivot = std::make_shared<ast::Unpivot>(std::move(result))};
}

}  // namespace joinsim::sql
