#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "plan/node.h"
#include "sql/ast.h"
#include "sql/typing.h"
#include "sql/warning.h"

namespace joinsim::sql {

struct TableColumn {
  std::string table, column;
  std::vector<std::string> parts;  // the way down to a part of a nested column, as in {"element", "price"}
  auto operator<=>(const TableColumn&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A table or subquery in a FROM clause, as seen from one join.
struct RelationSite {
  const ast::Relation* syntax = nullptr;
  Attributes output;
  Side side = Side::Left;
};

/// Where a join stands in the text, for hinting or rewriting it.
struct JoinSite {
  int number = 0;
  const ast::Select* select = nullptr;    // null for INTERSECT and EXCEPT, which no hint reaches
  const ast::Relation* syntax = nullptr;  // null for EXISTS and IN
  const ast::Select* subquery = nullptr;  // of EXISTS and IN
  ExprPtr condition;
  std::vector<RelationSite> relations;
};

/// A call of current_date() or its kin.
struct ClockReading {
  ast::Span span;
  ExprPtr call;
};

/// One of the queries that Spark runs for a script. A MERGE takes several.
struct Step {
  std::string name;
  NodePtr plan;
  std::vector<ast::Setting> settings;
  std::vector<std::string> uncached;          // the made tables that are dropped before it
  std::shared_ptr<const CatalogTable> makes;  // for later steps to read
  bool gives_result = true;                   // its rows are its statement's
};

/// What a MERGE, UPDATE or DELETE shows about its tables.
struct ChangeSite {
  const ast::Change* syntax = nullptr;
  std::string table;
  std::vector<std::pair<TableColumn, std::string>> keys;  // the source's, each with the table's own
  std::string copied_from;                                // the source's table, if SET * or INSERT * reads it
  bool is_source_grouped = false;
};

struct Analysis {
  std::shared_ptr<const ast::Statement> syntax;
  /// What the last statement means, with every cache read as a view. A change gives its table's rows afterwards.
  NodePtr plan;
  std::vector<NodePtr> earlier_plans;
  std::vector<Step> steps;  // none for a lone query, or while a table is open
  std::vector<ChangeSite> changes;
  int next_id = 0;                // above every attribute's id
  std::vector<Warning> warnings;  // may repeat

  std::map<int, JoinSite> joins;
  std::map<const ast::Expression*, std::vector<std::string>> stars;  // each `*`, as the columns that it stands for
  std::set<const ast::Select*> row_by_row;                           // those with no aggregate, window or DISTINCT
  /// Those in which more columns in FROM, or another order of them, could change the result in a way that no edit of a
  /// `*` undoes: pipes, PIVOT, hash(*) and the like.
  std::set<const ast::Select*> tied_to_columns;

  std::map<std::size_t, ClockReading> clock_readings;  // by where each begins

  // What the query shows about the tables.
  std::map<int, TableColumn> origins;  // by attribute id
  std::vector<std::pair<TableColumn, DataType>> undescribed;
  std::vector<std::pair<TableColumn, TableColumn>> equated;
  std::vector<std::pair<TableColumn, Value>> compared_with;
  std::vector<TableColumn> compared_with_clock;
  std::set<std::string> fully_named;    // tables whose `*` is matched with a list of columns, so that they have no more
  std::set<std::string> matched_whole;  // those whose `*` is matched with another table's
  std::vector<std::vector<TableColumn>> deduplicated_by;  // the keys of DISTINCT, or of a filter on the first rank
};

/// Parses a query and resolves its names and types. Throws an InputError that points at the line and column.
Analysis analyze(std::string_view text, const Catalog& catalog, const Semantics& semantics);

/// The strategy that a hint asks for, under any of its names; none for other hints.
std::optional<Strategy> strategy_of_hint(const ast::Expression& hint);

}  // namespace joinsim::sql
