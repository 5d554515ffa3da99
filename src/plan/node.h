#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/units.h"
#include "plan/catalog.h"
#include "plan/expression.h"
#include "plan/join_choice.h"

// Plans are immutable trees of one node type. Physical planning fills in the fields marked "physical" and adds the
// operators that move rows.
namespace joinsim {

struct Partitioning {
  enum class Scheme { Unknown, Single, Hash, Range, RoundRobin, Grouped };  // the last has a task for each key
  Scheme scheme = Scheme::Unknown;
  Exprs keys;
  int count = 0;
};

/// What a MERGE, UPDATE or DELETE does to its table. Only the profile reads these plans, whose rows have the table's
/// columns.
struct RowChange {
  enum class Method { RewriteFiles, MarkRows, DropFiles, AddFiles };
  std::string table;
  Method method = Method::RewriteFiles;
  NodePtr changed, inserted;  // either may be null
  NodePtr found;              // the rows whose files it touches; null if it adds files alone
};

/// Its output is the columns read; each has the name of a column of the table. After those it may have the name of a
/// row's file, which is a string, and the row's position.
struct Scan {
  std::shared_ptr<const CatalogTable> table;
  Attributes all_columns;
  Attributes pruned_columns;  // those of which only some fields are read, with the types that are left
  int number = 0;             // in a plan that a log measured; see labels.h
  NodePtr made_by;            // the plan whose rows an earlier statement cached or stored as this table
  NodePtr found;              // it reads only the files that hold one of these rows: see RowChange
  ExprPtr found_by;           // the test that those rows pass; null where a join finds them
  // Physical.
  ExprPtr partition_filter;  // applied by the scan itself; no Filter repeats it
  int bucket_tasks = 0;      // 0 unless it reads bucket by bucket

  /// Whether those are Iceberg's partitions, and not Spark's own buckets.
  [[nodiscard]] bool is_grouped() const { return bucket_tasks > 0 && table->format == "iceberg"; }
};

/// Rows written in the query (LocalRelation). A SELECT with no FROM reads one row of no columns.
struct Values {
  Attributes output;
  std::shared_ptr<const std::vector<std::vector<Value>>> rows;
};

/// range(): whole numbers from `start` up or down to just before `end`.
struct Sequence {
  Attribute id;
  std::int64_t start = 0, end = 0, step = 1;
  int partitions = 0;  // 0 for the default parallelism

  [[nodiscard]] double rows() const;
};

struct Filter {
  ExprPtr condition;
  int number = 0;
};

struct Project {
  std::vector<NamedExpr> items;
};

/// Where a printed plan shows that Spark believed a side to have another size than joinsim would expect it to.
struct Belief {
  Magnitude expected = -1, believed = 0;
};

struct Join {
  JoinType type = JoinType::Inner;  // a cross join is an inner join with no condition
  ExprPtr condition;                // may be null; in a physical plan, what is left besides the keys
  int number = 0;                   // from 1, in the order of the query's text
  std::optional<Strategy> left_hint, right_hint;
  std::array<Belief, 2> beliefs{};
  Attribute exists;             // the column that an existence join adds
  bool is_cross = false;        // written as CROSS JOIN
  bool is_lateral = false;      // the right side reads the left side's columns, as outer references
  bool is_single = false;       // LeftSingle: a left outer join that fails if a row has two matches
  bool counts_matches = false;  // of a MERGE, which must see each left row in one task alone
  // Physical.
  std::optional<JoinAlgorithm> algorithm;
  std::optional<Side> build;
  Exprs left_keys, right_keys;  // pairwise of one type; NULL matches nothing. `a <=> b` is two pairs, as in Spark
  bool null_aware = false;      // single-column NOT IN: a LeftAnti hash join with one key pair and no condition
  bool skew = false;
  std::vector<Reason> reasons;
  std::vector<IgnoredHint> ignored_hints;
};

/// Its output is the keys, then the aggregates. The aggregates of a Final node still read the columns of the rows
/// beneath its Partial nodes, so whoever only wants the result may treat Partial and Merge as doing nothing.
struct Aggregate {
  enum class Mode { Final, Partial, Merge };
  Attributes keys;
  std::vector<NamedExpr> aggregates;  // each is one call of an aggregate function
  int number = 0;
  // Physical.
  Mode mode = Mode::Final;
  bool sort_based = false;

  bool is_logged = false;  // its log does not print its results, so only its number tells it from another

  /// Whether some function's state is an object on the heap, and not fields of a row (ObjectHashAggregate).
  [[nodiscard]] bool holds_objects() const;
};

/// Each row once for each projection, as for grouping sets. An output column with the id of an input column is that
/// column in every projection.
struct Expand {
  std::vector<Exprs> projections;
  Attributes output;

  [[nodiscard]] std::vector<NamedExpr> items(std::size_t projection) const;
};

struct Sort {
  std::vector<SortKey> keys;
  bool global = false;  // ORDER BY; otherwise within each partition, for the operator above
};

struct Limit {
  enum class Scope { Global, Local, Collect };
  double rows = 0;  // infinite for an OFFSET alone
  // Physical. A Local limit only saves work for the one above it.
  Scope scope = Scope::Global;
  std::vector<SortKey> order;  // TakeOrderedAndProject
  double offset = 0;           // rows skipped first, in any plan
};

/// Children are matched by position. The output has attributes of its own.
struct Union {
  Attributes output;
};

/// explode() and its kin: the child's columns, then `elements`.
struct Generate {  // NOLINT(bugprone-exception-escape): moving a flat set never throws
  ExprPtr generator;
  Attributes elements;
  bool outer = false;
  IdSet unrequired;  // the child's columns that only the generator reads, which are left out
  int number = 0;

  /// Whether its one column has the type of the arguments of `list`, such as those of array(a, b).
  [[nodiscard]] bool yields_items_of(const Expr& list) const {
    return !list.args.empty() && elements.size() == 1 && elements[0].type == list.args[0]->type;
  }
};

struct Window {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  std::vector<NamedExpr> functions;
};

/// WindowGroupLimit: keeps the top rows of each window partition, ahead of a filter on their rank.
struct GroupLimit {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  double rows = 0;
  bool is_partial = false;
  int number = 0;
};

/// Sends rows to Python workers; the results of `calls` are added as columns. Physical.
struct PythonEval {
  std::vector<NamedExpr> calls;
};

/// Narrows to fewer partitions with no shuffle.
struct Coalesce {
  int partitions = 1;
};

struct Write {
  std::string table;
  std::string format = "parquet";
  Attributes partition_columns;
  int buckets = 0;
  Attributes bucket_columns;
  Attributes sort_columns;
  std::shared_ptr<const RowChange> change;
  bool adds_rows = true;    // those of its input
  bool marks_rows = false;  // the change's own, as deleted
  bool commits = true;
  bool hides_size = false;  // its readers go by what Spark believed of its input
};

/// An operator that is priced but not understood.
struct Opaque {
  std::string name;
  Exprs clustered_by;
  int number = 0;
};

/// A relation known to have no rows.
struct Empty {
  Attributes output;
};

/// A join hint on its way up to the nearest join. Only name resolution sees it.
struct Hint {
  Strategy strategy;
};

/// A shuffle. A logical plan holds only those that the user asked for.
struct Exchange {
  enum class Origin { EnsureRequirements, RepartitionByColumn, RepartitionByCount, Rebalance };
  Partitioning partitioning;
  Origin origin = Origin::EnsureRequirements;
  std::string label;                   // its name under `observed`: "join 1 left", "aggregate 2 input"
  std::optional<Bytes> advisory_size;  // that a write asks AQE for, in place of the setting
};

/// With no keys, the rows are broadcast as they are. Physical.
struct Broadcast {
  Exprs keys;
  bool null_aware = false;
};

/// An Exchange or Broadcast, its only child, that runs as a job of its own. Physical.
struct QueryStage {
  int id = 0;
  bool reused = false;  // an equal one stands earlier in the plan, with this id
};

/// The part of a shuffle that one task reads: a range of reducers from a range of mappers.
struct ReadSpec {
  int first_reducer = 0, end_reducer = 0;
  int first_mapper = 0, end_mapper = -1;  // -1 for all
};

/// AQEShuffleRead, over a QueryStage. Physical.
struct ShuffleRead {
  std::shared_ptr<const std::vector<ReadSpec>> specs;
  bool coalesced = false, skewed = false, local = false;
};

/// In AQE's logical plan, a leaf for work that has started (LogicalQueryStage).
struct Planned {
  NodePtr logical, physical;
};

using Operator = std::variant<Scan, Values, Sequence, Filter, Project, Join, Aggregate, Expand, Sort, Limit, Union,
                              Generate, Window, GroupLimit, PythonEval, Coalesce, Write, Opaque, Empty, Hint, Exchange,
                              Broadcast, QueryStage, ShuffleRead, Planned>;

struct Node {
  Operator op;
  std::vector<NodePtr> children;
  Attributes output;
  NodePtr logical;  // of a physical node: what it was planned from, if anything

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&op);
  }
  template <typename... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(op) || ...);
  }
  [[nodiscard]] const NodePtr& child(Side side = Side::Left) const { return children[side == Side::Left ? 0 : 1]; }
};

/// Derives the node's output from its operator and children. A Scan starts with all its columns.
NodePtr make_node(Operator op, std::vector<NodePtr> children = {}, NodePtr logical = nullptr);
NodePtr with_children(const NodePtr& node, std::vector<NodePtr> children);
NodePtr with_operator(const NodePtr& node, Operator op);

/// The output of a Scan, or of a Filter over one, without the nested fields that it does not read.
Attributes output_as_read(const Node& node);

/// These return `child` itself when there is nothing to do.
NodePtr filtered(const Exprs& conditions, const NodePtr& child);
NodePtr projected(const Attributes& output, const NodePtr& child);

/// A rule returns its argument to leave it alone.
using Rule = std::function<NodePtr(const NodePtr&)>;
NodePtr map_children(const NodePtr& node, const Rule& rule);
NodePtr transform_up(const NodePtr& node, const Rule& rule);
NodePtr transform_down(const NodePtr& node, const Rule& rule);

/// Children first, left before right.
void for_each_node(const NodePtr& node, const std::function<void(const NodePtr&)>& visit);
bool any_node(const NodePtr& node, const std::function<bool(const Node&)>& test);

/// Every expression that the node's own operator holds.
Exprs expressions_of(const Node& node);
NodePtr map_expressions(const NodePtr& node, const ExprRule& rewrite);

/// The functions that Spark lacks, in subqueries too, by their names in lower case and with their result types.
std::map<std::string, DataType> user_functions(const NodePtr& plan);

constexpr std::size_t position_of(Side side) { return side == Side::Left ? 0 : 1; }
constexpr Side opposite(Side side) { return side == Side::Left ? Side::Right : Side::Left; }

/// Whether rows of that side come out even when nothing matches them.
bool preserves(JoinType type, Side side);

/// Semi, anti and existence joins, which output only the left side's columns.
bool is_left_existence(JoinType type);

}  // namespace joinsim
