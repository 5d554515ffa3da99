#pragma once

#include <deque>
#include <string>
#include <vector>

#include "rephrase/block.h"
#include "scenario/scenario.h"

namespace joinsim::rephrase {

/// The columns that a statement returns or writes.
Attributes result_columns(const sql::Analysis& analysis);

/// A query's text, and the SELECTs in it that can be rewritten on their own. It refers to both of its arguments.
class Statement {
 public:
  Statement(const std::string& query, const scenario::Scenario& scenario);

  [[nodiscard]] const std::string& query() const { return query_; }
  [[nodiscard]] const scenario::Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const sql::Analysis& analysis() const { return analysis_; }
  /// Those within an expression are left out, since they may read the columns around them.
  [[nodiscard]] const std::deque<Block>& blocks() const { return blocks_; }

  [[nodiscard]] bool is_deterministic() const;
  [[nodiscard]] bool is_outermost(const ast::Select& select) const;
  /// Whether a relation gives the same rows each time that it runs. A LIMIT, a rank or first() may not.
  [[nodiscard]] bool is_repeatable(const ast::Relation& relation) const;

  /// The stored table that a source is, or null.
  [[nodiscard]] const scenario::Table* table_at(const Source& source) const;
  /// Those that its columns come from.
  [[nodiscard]] std::vector<std::string> tables_behind(const Source& source) const;

  [[nodiscard]] std::string text(ast::Span span, Edits edits = {}) const;
  [[nodiscard]] std::string with(Edits edits) const { return text({0, query_.size()}, std::move(edits)); }
  /// " WHERE a AND b", or nothing for no tests.
  [[nodiscard]] std::string where_clause(const Written& tests) const;
  /// Other text for an expression, which keeps its parentheses.
  [[nodiscard]] TextEdit replacing(const ast::Expression& expression, const std::string& replacement) const;

 private:
  void add_query(const ast::Query& query, bool is_in_expression);
  void add_common_tables(const std::vector<ast::CommonTable>& tables, bool is_in_expression);
  void add_relation(const ast::Relation& relation, bool is_in_expression);
  void add_expression(const ast::Expression& expression);

  const std::string& query_;
  const scenario::Scenario& scenario_;
  sql::Analysis analysis_;
  std::deque<Block> blocks_;
  std::vector<const ast::CommonTable*> common_tables_;
  std::vector<ast::Span> unrepeatable_;
};

}  // namespace joinsim::rephrase
