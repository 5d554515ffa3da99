#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan_text/expression_reader.h"
#include "plan_text/read_plan.h"

namespace joinsim::plan_text {

/// Walks a printed plan. Each method gives the rows of one node, and is in the file named above it.
class Reader {
 public:
  explicit Reader(const ReadOptions& options);

  // reader.cpp
  Reading run(const PrintedNode& root);

 private:
  /// A scan had a filter on a partition column by the keys of some join.
  struct WantedPruning {
    std::optional<Attribute> column;  // unknown where Spark has since dropped the filter
    std::string source_key;           // the name of the other side's key, if it is printed
  };

  // reader.cpp
  Scope read(const PrintedNode& node);
  Scope read_operator(const PrintedNode& node);
  /// The same, without the shuffle and the sort that the operator above it needs.
  Scope read_required(const PrintedNode& node);
  Scope input_of(const PrintedNode& node);
  Scope reused(const PrintedNode& node);
  ExprPtr subquery(const PrintedNode& host, std::string_view mention);
  ExpressionReader::Surroundings surroundings_of(const PrintedNode& node);
  Attribute new_column(std::string name, DataType type);
  /// The column that is meant. If there is none, the scope gains one that nobody can see into.
  Attribute provide(Scope& scope, const Mention& mention, Use use);
  ExprPtr key_of(Scope& scope, const PrintedNode& node, std::string_view text);
  /// From 1 for each kind. A line that is read again keeps its number.
  int number_for(std::string_view kind, const PrintedNode& node);
  int measured_number(std::string_view kind, const PrintedNode& node);
  PrintedTable::Column* origin_of(const ExprPtr& expr);
  void note_constants(const ExprPtr& condition);

  // read_sources.cpp
  Scope leaf(const PrintedNode& node);
  Scope scan(const PrintedNode& node);
  PrintedTable& table_of(const PrintedNode& node);
  std::shared_ptr<const CatalogTable> catalog_entry(const PrintedTable& printed);
  void filter_partitions(Scope& scope, const PrintedNode& node, bool is_size_pruned);

  // read_rows.cpp: operators that take one row at a time
  Scope filter(const PrintedNode& node);
  Scope project(const PrintedNode& node);
  void select(Scope& scope, const PrintedNode& node, const Texts& items);
  Scope expand(const PrintedNode& node);
  Scope generate(const PrintedNode& node);
  Scope python(const PrintedNode& node);
  Scope opaque(const PrintedNode& node);
  Scope written(const PrintedNode& node);

  // read_order.cpp: operators that move or order rows
  Scope exchange(const PrintedNode& node);
  std::vector<SortKey> sort_keys(Scope& scope, const PrintedNode& node, std::string_view list);
  Scope sort(const PrintedNode& node);
  Scope limit(const PrintedNode& node);
  Scope window(const PrintedNode& node);
  Scope group_limit(const PrintedNode& node);
  Scope united(const PrintedNode& node);

  // read_aggregate.cpp
  Scope aggregate(const PrintedNode& node);
  Attributes group_keys(Scope& scope, const PrintedNode& node);
  std::vector<NamedExpr> aggregate_calls(Scope& scope, const PrintedNode& node);
  void name_results(Scope& scope, const PrintedNode& node, const Aggregate& aggregate);

  // read_join.cpp
  Scope join(const PrintedNode& node);
  void note_keys(const ExprPtr& left, const ExprPtr& right);
  void note_buckets(const PrintedNode& input, const Exprs& keys, bool needs_order);
  NodePtr pruned(const NodePtr& node, const ExprPtr& key, const ExprPtr& source_key, const RuntimeFilter& filter);

  const ReadOptions& options_;
  Reading result_;
  std::map<std::string_view, std::map<int, int>> numbers_;  // by kind and line
  SourceNames names_;
  std::map<int, NodePtr> subqueries_;                         // by line
  std::map<int, std::vector<WantedPruning>> wanted_pruning_;  // by the id of the scan's first column
};

/// The node itself, or the first beneath it that is no plumbing.
const PrintedNode& without_plumbing(const PrintedNode& node);

/// The items of the list that `opening` starts: "keys=[".
inline Texts list_after(std::string_view line, std::string_view opening) {
  return split_outside(enclosed(line, opening));
}

/// The lists among an operator's arguments, without their brackets.
Texts lists_of(std::string_view line);

/// Whether the shuffle is one that the query's author asked for, as far as its line says.
bool is_repartition(const PrintedNode& exchange);

}  // namespace joinsim::plan_text
