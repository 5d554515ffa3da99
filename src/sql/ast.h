#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/node.h"

// The query as written. Every part knows where it stands in the text, for errors and for rewriting. Pipes, `TABLE t`
// and the other short forms are spelt out as SELECTs.
namespace joinsim::sql::ast {

inline constexpr std::size_t kMaxQueryBytes = 1 << 20;
inline constexpr int kMaxNesting = 200;    // of expressions and subqueries
inline constexpr int kMaxRelations = 250;  // tables and subqueries read, with each use of a WITH name counted
inline constexpr int kMaxSelects = 2000;   // likewise
inline constexpr std::size_t kMaxStatements = 500;
inline constexpr std::size_t kMaxGroupingSets = 4096;

struct Span {
  std::size_t begin = 0, end = 0;
};

struct Query;
struct CallClauses;

struct Expression {
  enum class Form {
    Literal,
    Name,
    Star,
    Operator,
    Call,
    Tuple,
    Subquery,
    Lambda,
    About,     // a value, and a test that reads it several times, as BETWEEN does
    Subject,   // within that test, the value
    Position,  // the input's column with the number in `value`
  };
  Form form = Form::Literal;
  Span span;
  Op op = Op::Other;              // Operator. AND and OR take any number of arguments
  Value value;                    // Literal
  DataType type;                  // Literal, and a cast
  std::vector<std::string> path;  // Name; a Star's qualifier; a Call's function; a Lambda's variables
  std::vector<Expression> args;   // for a Star, its EXCEPT list; for a Subquery, what stands before IN
  bool distinct = false;
  bool is_try = false;                         // TRY_CAST
  std::shared_ptr<const CallClauses> clauses;  // null if a Call has none
  std::shared_ptr<const Query> query;
  int join_number = 0;  // Subquery
  Subquery::Kind subquery_kind = Subquery::Kind::Scalar;
  int depth = 1;
  std::string label;  // of a named argument, or of a field in a row
};

struct OrderItem {
  Expression expression;
  bool ascending = true, nulls_first = true;
};

/// Each end is an offset from the current row, negative before it. None is unbounded.
struct WindowFrame {
  bool is_range = false;
  std::optional<Expression> lower, upper;
};

struct WindowSpec {
  Span span;
  std::string base;  // the named window that it stands for, or adds to
  std::vector<Expression> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<WindowFrame> frame;
};

struct NamedWindow {
  std::string name;
  WindowSpec spec;
};

/// What may follow a call's arguments.
struct CallClauses {
  std::vector<OrderItem> within_group;
  std::optional<Expression> filter;
  bool ignores_nulls = false;
  std::optional<WindowSpec> window;
};

struct SelectItem {
  Expression expression;
  std::vector<std::string> aliases;  // a generator may have several
};

/// TABLESAMPLE keeps a number of rows, or else a share of them.
struct Sample {
  std::optional<Expression> rows;
  double share = 1;
};

struct Pivot {
  std::vector<SelectItem> aggregates;
  std::vector<Expression> columns;
  std::vector<SelectItem> values;  // each a Tuple if there are several columns
};

struct Unpivot {
  std::vector<std::string> value_names;
  std::string label_name;
  std::vector<SelectItem> columns;  // each a Tuple if there are several values
  bool keeps_nulls = false;
};

struct Relation {
  enum class Form {
    Table,
    Subquery,
    Join,
    LateralView,
    OneRow,    // what a SELECT with no FROM reads
    Values,    // VALUES
    Function,  // range(), or a generator
    Group,     // its input, under an alias or a sample
    Pivot,
    Unpivot,
    Script,  // TRANSFORM ... USING
  };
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
  bool is_lateral = false;              // it may read the columns to its left
  bool is_outer = false;                // LATERAL VIEW OUTER
  bool is_piped = false;                // a Subquery before |>, whose tables keep their names
  std::optional<Expression> condition;  // ON, or the call of a LateralView or a Function

  std::vector<Expression> rows;  // Values
  std::vector<StructField> script_columns;
  std::shared_ptr<const Sample> sample;
  std::shared_ptr<const Pivot> pivot;
  std::shared_ptr<const Unpivot> unpivot;

  /// The name that qualifies its columns and that a hint can use; empty if it has none.
  [[nodiscard]] std::string name() const { return alias.empty() && !path.empty() ? path.back() : alias; }
};

/// Positions in a list of grouping keys.
using GroupingSet = std::vector<std::size_t>;

struct Select {
  Span span;
  Span hint_span;           // from the end of the keyword to the end of its hint comments, or else the end of FROM
  bool has_keyword = true;  // false where SELECT is implied
  bool is_standard = true;  // its text starts with SELECT, and is all of it
  bool is_operand = false;  // a UNION written in its place would need parentheses
  std::vector<Expression> hints;  // each a Call or a Name
  bool distinct = false;
  std::vector<SelectItem> items;
  std::optional<SelectItem> replacement;  // of the column with that name, by |> SET
  Relation from{.form = Relation::Form::OneRow};
  std::optional<Expression> where, having, qualify;
  std::vector<Expression> group_by;
  std::vector<GroupingSet> grouping_sets;  // none for a plain GROUP BY
  bool group_by_all = false;
  std::vector<NamedWindow> windows;
};

struct CommonTable {
  std::string name;
  std::vector<std::string> column_names;
  std::shared_ptr<const Query> query;
  bool is_recursive = false;           // it reads itself
  int most_levels = 100;               // MAX RECURSION LEVEL
  std::vector<std::string> stored_as;  // the table's whole name, if CREATE TABLE made it
  Span span;                           // of a view's statement
};

enum class SetOperator { Union, Intersect, Except };

/// A SELECT or a query in parentheses, and how it combines with all the terms before it.
struct Term {
  std::optional<Select> select;
  std::shared_ptr<const Query> query;
  SetOperator op = SetOperator::Union;
  bool drops_duplicates = false;  // the operator has no ALL
  int join_number = 0;            // of the join that INTERSECT or EXCEPT becomes
  Span span;
};

/// ORDER BY, or else DISTRIBUTE BY and SORT BY. CLUSTER BY is both of those.
struct Ordering {
  std::vector<Expression> distribute_by;
  std::vector<OrderItem> keys;
  bool is_global = true;

  [[nodiscard]] bool empty() const { return distribute_by.empty() && keys.empty(); }
};

struct Query {
  Span span;
  std::vector<CommonTable> with;
  std::vector<Term> terms;
  Ordering ordering;
  std::optional<Expression> limit, offset;
};

/// The table of an INSERT or a CREATE TABLE ... AS, or the directory of an INSERT.
struct Target {
  std::vector<std::string> path;
  Span span;
  bool creates = false, overwrites = false;
  std::string format = "parquet";
  std::vector<std::string> partitioned_by, clustered_by, sorted_by;
  std::vector<Expression> partition_transforms;  // such as days(placed)
  int buckets = 0;
  std::shared_ptr<const Query> rows;  // of a created table: the view by which later statements read it

  // INSERT only.
  std::vector<std::string> fixed_partitions;  // those that it gives a value
  std::vector<std::string> columns;
  bool by_name = false;
  Span columns_span;  // the text of those three
};

/// A table as FROM names it, with any version and options.
struct TableName {
  std::vector<std::string> path;
  Span span;
};

struct Assignment {
  Expression column, value;
};

/// One WHEN clause of a MERGE, or all that an UPDATE or a DELETE does.
struct Action {
  enum class When { Matched, NotMatched, NotMatchedBySource };
  When when = When::Matched;
  std::optional<Expression> condition;
  bool deletes = false;
  bool takes_all = false;  // SET * or INSERT *
  std::vector<Assignment> assignments;
  Span span;  // of its first word
};

/// A MERGE, or with no source an UPDATE or a DELETE.
struct Change {
  Relation target;
  std::optional<Relation> source;
  std::optional<Expression> condition;  // ON or WHERE
  int join_number = 0;
  std::vector<Action> actions;

  [[nodiscard]] bool acts(Action::When when) const { return std::ranges::count(actions, when, &Action::when) > 0; }
};

/// CACHE TABLE. Its statement's query reads all of that table or view.
struct Cache {
  std::vector<std::string> path;
  bool is_lazy = false, is_on_disk = false;
};

struct Setting {
  std::string key, value;
  Span span;
};

struct Statement {
  std::string verb;                // "SELECT", "MERGE"
  std::vector<CommonTable> views;  // from earlier statements, and from a WITH before INSERT
  std::optional<Target> target;
  std::optional<Change> change;  // the query then reads all of its table
  std::optional<Cache> cache;
  Query query;
  std::vector<TableName> tables;
  std::vector<Setting> settings;                   // every SET before it
  std::vector<std::vector<std::string>> uncached;  // since the last statement that ran; an empty name for all
  Span span;                                       // up to its semicolon
  std::vector<Statement> earlier;                  // of a script's last statement: those that run before it
};

}  // namespace joinsim::sql::ast
