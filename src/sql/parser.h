#pragma once

#include <string_view>

#include "sql/ast.h"
#include "sql/tokens.h"

namespace joinsim::sql {

/// Gives a script's last statement. A timestamp that names no zone is read in `zone`. Throws an InputError that points
/// at the line and column.
ast::Statement parse(std::string_view text, const TimeZone& zone = {});

/// Recursive descent, one method for each rule of the grammar.
class Parser {
 public:
  Parser(std::string_view text, TimeZone zone) : tokens_(text), zone_(std::move(zone)) {}
  ast::Statement script_of_statements();

 private:
  /// Counts one level of nesting for as long as it lives.
  class Level {
   public:
    explicit Level(Parser& parser);
    ~Level() { --parser_.nesting_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Parser& parser_;
  };

  using GroupingSets = std::vector<ast::GroupingSet>;

  // parse_script.cpp
  bool session_command(ast::Statement& next);
  ast::Setting setting();
  [[nodiscard]] bool at_end_of_statement(std::size_t ahead = 0) const;
  [[nodiscard]] bool at_definition_without_query() const;
  std::optional<ast::CommonTable> view_definition();
  void cache_statement(ast::Statement& result);
  static ast::Query all_rows_of(std::vector<std::string> path, ast::Span span);

  // parse_change.cpp
  ast::Change change();
  ast::Relation changed_table();
  ast::Action merge_action();
  void assignments(ast::Action& action);
  void inserted_values(ast::Action& action);
  ast::Expression assigned_column();

  // parse_statement.cpp
  void running_statement(ast::Statement& result);
  ast::Target insert_target();
  void inserted_columns(ast::Target& target);
  ast::Target create_target();
  void table_clauses(ast::Target& target);
  void partition_fields(ast::Target& target);
  std::vector<std::string> leading_names();

  // parse_query.cpp
  std::vector<ast::CommonTable> with_clause();
  ast::Query query();
  std::shared_ptr<const ast::Query> parenthesised_query();
  [[nodiscard]] bool at_query(std::size_t ahead = 0) const;
  [[nodiscard]] bool at_subquery() const;
  void set_operations(ast::Query& query);
  ast::Term term();
  [[nodiscard]] bool at_organization() const;
  void organization(ast::Query& query);
  std::vector<ast::OrderItem> sort_items();
  static ast::Query query_of(ast::Term term);
  static ast::Term term_of(ast::Query query);
  static ast::Term term_of(ast::Select select);

  // parse_select.cpp
  ast::Select select();
  void select_clause(ast::Select& select);
  void hints(ast::Select& select);
  std::vector<ast::SelectItem> select_items();
  [[nodiscard]] bool at_script() const;
  ast::Relation script();
  static ast::Select all_of(ast::Relation from);
  static ast::Relation subquery_of(ast::Query query);

  // parse_grouping.cpp
  void group_by(ast::Select& select);
  GroupingSets grouping_element(std::vector<ast::Expression>& keys);
  GroupingSets grouping_list(std::vector<ast::Expression>& keys);
  [[nodiscard]] GroupingSets rolled_up(const GroupingSets& parts) const;
  [[nodiscard]] GroupingSets cubed(const GroupingSets& parts) const;
  [[nodiscard]] GroupingSets crossed(const GroupingSets& left, const GroupingSets& right) const;
  void check_grouping_sets(std::size_t count) const;

  // parse_pipe.cpp
  ast::Query piped(ast::Query input);
  ast::Select piped_select(ast::Query input);
  ast::Relation piped_relation(ast::Query input);
  ast::Select piped_assignments(ast::Query input);
  void piped_aggregate(ast::Select& select);

  // parse_from.cpp
  ast::Relation from_clause();
  ast::Relation with_joins(ast::Relation first);
  std::optional<ast::Relation> join_keywords();
  ast::Relation single_relation();
  ast::Relation named_relation();
  void skip_version();
  ast::Relation inline_table();
  ast::Relation grouped(ast::Relation input);
  ast::Relation with_alias(ast::Relation relation);
  std::shared_ptr<const ast::Sample> sample();
  ast::Relation lateral_view(ast::Relation input);
  ast::Relation combined(ast::Relation join, ast::Relation left, ast::Relation right);
  ast::Relation stacked(ast::Relation top, ast::Relation input);
  int next_join_number();

  // parse_pivot.cpp
  ast::Relation pivot();
  ast::Relation unpivot();

  // parse_name.cpp
  [[nodiscard]] bool at_reserved_word() const;
  [[nodiscard]] bool at_end_of_item(std::size_t ahead) const;
  std::string optional_alias();
  std::string name();
  std::vector<std::string> dotted_name();
  std::vector<std::string> table_name();
  std::vector<std::string> name_list();
  std::vector<std::string> name_or_list();
  static std::vector<std::string> parts_of_path(std::string_view path);

  // parse_expression.cpp
  ast::Expression expression();
  std::vector<ast::Expression> expressions();
  ast::Expression logical(Op op);
  ast::Expression negation();
  ast::Expression test();
  ast::Expression comparison();
  ast::Expression is_test(ast::Expression left);
  ast::Expression like_test(ast::Expression left, bool negated);
  ast::Expression in_test(ast::Expression left);
  ast::Expression subquery(Subquery::Kind kind, std::size_t begin, std::vector<ast::Expression> values);
  ast::Expression calculation(int level = 0);
  ast::Expression signed_value();
  ast::Expression with_suffixes(ast::Expression value);
  ast::Expression collated(std::size_t begin, ast::Expression value);
  ast::Expression primary();
  ast::Expression parenthesised();
  ast::Expression case_expression();
  ast::Expression call_named(std::string name, std::size_t begin, std::vector<ast::Expression> args);
  ast::Expression operation(Op op, std::size_t begin, std::vector<ast::Expression> args);
  ast::Expression unary(Op op, std::size_t begin, ast::Expression value);
  ast::Expression binary(Op op, ast::Expression left, ast::Expression right);
  ast::Expression about(ast::Expression subject, ast::Expression test);
  void check_nesting(int depth) const;

  // parse_call.cpp
  ast::Expression name_or_call();
  std::vector<ast::Expression> arguments_of(const std::string& function);
  std::vector<ast::Expression> excluded_names();
  ast::Expression extraction();
  ast::Expression trimming();
  void call_clauses(ast::Expression& call, bool ignores_nulls);
  bool null_treatment();

  // parse_window.cpp
  ast::WindowSpec window_spec();
  ast::WindowFrame window_frame();
  std::optional<ast::Expression> frame_end(std::string_view unbounded_side);
  void named_windows(std::vector<ast::NamedWindow>& windows);

  // parse_type.cpp
  ast::Expression cast_to_type(std::size_t begin, ast::Expression value, bool is_try = false);
  DataType data_type();
  DataType nested_type();

  // parse_nested.cpp
  [[nodiscard]] bool at_lambda() const;
  [[nodiscard]] bool at_exists_function() const;
  ast::Expression argument(const std::string& function);
  ast::Expression json_path(ast::Expression document);

  // parse_literal.cpp
  std::optional<ast::Expression> literal();
  ast::Expression number();
  int whole_number();
  ast::Expression binary_literal();
  ast::Expression typed_literal(const DataType& type);
  ast::Expression interval();
  ast::Expression constant(std::size_t begin, Value value, DataType type);

  Tokens tokens_;
  TimeZone zone_;
  int nesting_ = 0, joins_ = 0;
  int stacked_ = 0;  // pipe operators, lateral views and the like, which each nest what stands before them
  std::vector<ast::TableName> tables_;
};

/// A list that takes its items over. One in braces would copy them, with all that they hold.
template <typename Item, typename... More>
std::vector<Item> list_of(Item first, More... more) {
  std::vector<Item> list;
  list.reserve(1 + sizeof...(more));
  list.push_back(std::move(first));
  (list.push_back(std::move(more)), ...);
  return list;
}

}  // namespace joinsim::sql
