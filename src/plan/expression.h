#pragma once

#include <boost/container/flat_set.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/value.h"

namespace joinsim {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// A column of some node's output. The id alone identifies it within a query.
struct Attribute {
  int id = 0;
  std::string name;
  DataType type;

  bool operator==(const Attribute& other) const { return id == other.id; }
};
using Attributes = std::vector<Attribute>;
using IdSet = boost::container::flat_set<int>;

/// Name resolution inserts casts, so comparisons, In, Case and Coalesce have operands of one type. So has arithmetic,
/// except that decimals keep their own scales, and dates and timestamps take an int of days or an interval on the
/// right.
enum class Op {
  Literal,
  Column,
  Cast,
  And,
  Or,
  Not,
  Equal,
  NullSafeEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  IsNull,
  IsNotNull,
  In,    // value, then the list
  Like,  // value, pattern
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Pmod,
  Negate,
  Floor,
  Case,  // when, then, when, then, ..., else
  Coalesce,
  Concat,
  DateTrunc,  // unit, timestamp
  Rand,
  MonotonicId,
  Array,
  Sequence,  // only as a Generate's generator; `type` is the element's
  Function,  // opaque: known only by `name`
  Count,
  Sum,
  Min,
  Max,
  Avg,  // count(*) has no arguments
  // These hold a `subquery`.
  Exists,          // the correlated conditions; the optimizer turns it into a join
  InSubquery,      // `value` equalities with its columns, then the correlated conditions; likewise
  MightContain,    // key, subquery's key: a runtime bloom filter. It only saves work, so TRUE is a valid result
  DynamicPruning,  // key, subquery's key: dynamic partition pruning, likewise. `value`: the subquery is a job of its
                   // own
};

/// The first four are users' hints, in order of precedence. AQE adds the last two.
enum class Strategy { Broadcast, Merge, ShuffleHash, NestedLoop, NoBroadcastHash, PreferShuffleHash };

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

struct Expr {
  Op op = Op::Literal;
  DataType type;
  Exprs args;
  Value value;            // Literal
  Attribute column;       // Column
  std::string name;       // Function
  bool distinct = false;  // aggregates
  bool python = false;    // Function
  NodePtr subquery;
  // The join that replaces Exists or InSubquery takes these, and `column` for its result.
  int join_number = 0;
  std::optional<Strategy> hint;
};

/// An expression and the column that holds its result.
struct NamedExpr {
  ExprPtr expr;
  Attribute as;
};

struct SortKey {
  ExprPtr expr;
  bool ascending = true;
  bool nulls_first = true;
};

ExprPtr literal(Value value, DataType type);
ExprPtr column(const Attribute& attribute);
Exprs columns(const Attributes& attributes);
std::vector<NamedExpr> pass_through(const Attributes& attributes);
ExprPtr call(Op op, DataType type, Exprs args);
ExprPtr predicate(Op op, Exprs args);
ExprPtr with_args(const ExprPtr& expr, Exprs args);

/// The parts between top-level ANDs; none for a null pointer.
Exprs conjuncts(const ExprPtr& condition);

/// The parts joined by AND (or OR); a null pointer for none.
ExprPtr conjunction(const Exprs& parts);
ExprPtr disjunction(const Exprs& parts);

/// Rewrites bottom-up. `rule` returns its argument to leave it alone.
ExprPtr transform(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& rule);
bool contains(const ExprPtr& expr, const std::function<bool(const Expr&)>& test);

/// Replaces each column that `definitions` names by its expression.
ExprPtr substitute(const ExprPtr& expr, const std::vector<NamedExpr>& definitions);

/// The columns read, without those of the expression's own subquery.
Attributes referenced(const ExprPtr& expr);
void add_references(const ExprPtr& expr, IdSet& ids);
IdSet ids_of(const Attributes& attributes);
bool reads_only(const ExprPtr& expr, const IdSet& ids);

/// The column that the expression is, or null if it is computed.
const Attribute* as_column(const ExprPtr& expr);
bool tests_for_null(const ExprPtr& expr);

bool same_expr(const ExprPtr& a, const ExprPtr& b);
bool contains_expr(const Exprs& list, const ExprPtr& expr);
bool is_comparison(Op op);
bool is_aggregate(Op op);
bool is_deterministic(const ExprPtr& expr);

/// Whether a NULL argument always makes the result NULL.
bool is_null_intolerant(Op op);

/// The comparison that holds with its operands swapped.
Op mirrored(Op comparison);

}  // namespace joinsim
