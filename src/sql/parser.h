#pragma once

#include <string_view>

#include "sql/ast.h"
#include "sql/tokens.h"

namespace joinsim::sql {

/// A timestamp that names no zone is read in `zone`. Throws an InputError that points at the line and column.
ast::Statement parse(std::string_view text, const TimeZone& zone = {});

/// Recursive descent, one method for each rule of the grammar.
class Parser {
 public:
  Parser(std::string_view text, TimeZone zone) : tokens_(text), zone_(std::move(zone)) {}
  ast::Statement statement();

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

  // parse_query.cpp
  ast::Target insert_target();
  ast::Target create_target();
  std::vector<ast::CommonTable> with_clause();
  ast::Query query();
  std::shared_ptr<const ast::Query> parenthesised_query();
  [[nodiscard]] bool at_subquery() const;
  ast::Term term();
  ast::Select select();
  void hints(ast::Select& select);
  std::vector<ast::OrderItem> order_by();
  ast::Relation from_clause();
  ast::Relation with_joins(ast::Relation first);
  std::optional<ast::Relation> join_keywords();
  ast::Relation single_relation();
  ast::Relation lateral_view(ast::Relation input);
  ast::Relation combined(ast::Relation join, ast::Relation left, ast::Relation right);
  std::string optional_alias();
  std::string name();
  std::vector<std::string> dotted_name();
  std::vector<std::string> name_list();
  double whole_number();

  // parse_expression.cpp
  ast::Expression expression();
  std::vector<ast::Expression> expressions();
  ast::Expression logical(Op op);
  ast::Expression negation();
  ast::Expression comparison();
  ast::Expression is_test(ast::Expression left);
  ast::Expression in_test(ast::Expression left);
  ast::Expression subquery(std::size_t begin, std::vector<ast::Expression> values);
  ast::Expression calculation(int level = 0);
  ast::Expression signed_value();
  ast::Expression with_suffixes(ast::Expression value);
  ast::Expression primary();
  ast::Expression extraction();
  ast::Expression trimming();
  ast::Expression case_expression();
  ast::Expression cast_to_type(std::size_t begin, ast::Expression value);
  ast::Expression name_or_call();
  std::vector<ast::Expression> arguments_of(const std::string& function);
  void window_clause(ast::Expression& call);
  ast::Expression call_named(std::string name, std::size_t begin, std::vector<ast::Expression> args);
  ast::Expression operation(Op op, std::size_t begin, std::vector<ast::Expression> args);
  ast::Expression binary(Op op, ast::Expression left, ast::Expression right);
  void check_nesting(int depth) const;
  [[nodiscard]] bool at_reserved_word() const;

  // parse_nested.cpp
  [[nodiscard]] bool at_lambda() const;
  [[nodiscard]] bool at_exists_function() const;
  ast::Expression argument(const std::string& function);
  ast::Expression json_path(ast::Expression document);

  // parse_literal.cpp
  std::optional<ast::Expression> literal();
  ast::Expression number();
  ast::Expression binary_literal();
  ast::Expression typed_literal(const DataType& type);
  ast::Expression interval();
  ast::Expression constant(std::size_t begin, Value value, DataType type);

  Tokens tokens_;
  TimeZone zone_;
  int nesting_ = 0, joins_ = 0;
};

}  // namespace joinsim::sql
