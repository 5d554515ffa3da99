#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/node.h"

// The query as written. Every part knows where it stands in the text, for errors and for rewriting.
namespace joinsim::sql::ast {

inline constexpr std::size_t kMaxQueryBytes = 1 << 20;
inline constexpr int kMaxNesting = 200;    // of expressions and subqueries
inline constexpr int kMaxRelations = 250;  // tables and subqueries read, with each use of a WITH name counted

struct Span {
  std::size_t begin = 0, end = 0;
};

struct Query;
struct OrderItem;

struct Expression {
  enum class Form { Literal, Name, Star, Operator, Call, Tuple, Subquery, Lambda };
  Form form = Form::Literal;
  Span span;
  Op op = Op::Other;              // Operator. AND and OR take any number of arguments
  Value value;                    // Literal
  DataType type;                  // Literal, and a cast
  std::vector<std::string> path;  // Name; a Star's qualifier; a Call's function; a Lambda's variables
  std::vector<Expression> args;   // for a Star, its EXCEPT list; for a Subquery, what stands before IN
  bool distinct = false;
  bool is_window = false;
  std::vector<Expression> partition_by;
  std::vector<OrderItem> order_by;
  std::shared_ptr<const Query> query;
  int join_number = 0;  // Subquery
  int depth = 1;
  std::string label;  // of a named argument, or of a field in struct()
};

struct OrderItem {
  Expression expression;
  bool ascending = true, nulls_first = true;
};

struct SelectItem {
  Expression expression;
  std::vector<std::string> aliases;  // a generator may have several
};

struct Relation {
  enum class Form { Table, Subquery, Join, LateralView };
  Form form = Form::Table;
  Span span;  // with its alias
  std::vector<std::string> path;
  std::shared_ptr<const Query> query;
  std::string alias;
  std::vector<std::string> column_names;  // after the alias, or a join's USING list
  std::vector<Relation> inputs;

  JoinType type = JoinType::Inner;
  int join_number = 0;
  bool is_cross = false, is_natural = false;
  bool is_outer = false;                // LATERAL VIEW OUTER
  std::optional<Expression> condition;  // ON, or a lateral view's generator

  /// The name that qualifies its columns and that a hint can use; empty if it has none.
  [[nodiscard]] std::string name() const { return alias.empty() && !path.empty() ? path.back() : alias; }
};

struct Select {
  Span span;
  Span hint_span;  // from the end of the keyword to the end of its hint comments
  bool follows_union = false;
  std::vector<Expression> hints;  // each a Call or a Name
  bool distinct = false;
  std::vector<SelectItem> items;
  std::optional<Relation> from;
  std::optional<Expression> where, having;
  std::vector<Expression> group_by;
  bool group_by_all = false;
};

struct CommonTable {
  std::string name;
  std::vector<std::string> column_names;
  std::shared_ptr<const Query> query;
};

/// A SELECT or a query in parentheses, as one operand of a UNION.
struct Term {
  std::optional<Select> select;
  std::shared_ptr<const Query> query;
  bool drops_duplicates = false;  // joined to the terms before it by UNION without ALL
  Span span;
};

struct Query {
  std::vector<CommonTable> with;
  std::vector<Term> terms;
  std::vector<OrderItem> order_by;
  std::optional<double> limit;
};

/// The table of an INSERT or a CREATE TABLE ... AS.
struct Target {
  std::vector<std::string> path;
  Span span;
  bool creates = false;
  std::string format = "parquet";
  std::vector<std::string> partitioned_by, clustered_by, sorted_by;
  int buckets = 0;
};

struct Statement {
  std::optional<Target> target;
  Query query;
};

}  // namespace joinsim::sql::ast
