#pragma once

#include <boost/container/flat_set.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/overloaded.h"
#include "function/function.h"

// Expressions are immutable trees that share their parts.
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

/// Users hint the first four. AQE adds the last two.
enum class Strategy { Broadcast, Merge, ShuffleHash, NestedLoop, NoBroadcastHash, PreferShuffleHash };

struct Literal {
  Value value;
};

/// The rows of its partition that a window's call sees. Each end is an offset from the current row, negative before it:
/// NULL is unbounded, and CURRENT ROW is an int64 0.
struct Frame {
  bool is_range = false;  // offsets are in the sort key's values, and not in rows
  Value lower, upper;
  DataType offset_type = kLong;
};

/// A call of one of Spark's functions or operators. The analyser has cast the arguments to the types that it takes.
struct Call {
  const Function* function = nullptr;
  std::string_view name;  // the one of its names that the query used
  bool distinct = false;
  Clock clock;
  std::vector<DataType> operand_types;  // make_expr() fills these in
  std::optional<Frame> frame;           // none for Spark's default, and outside a window
};

/// A call of a function that joinsim cannot see into.
struct UserCall {
  std::string name;
  bool python = false;
  bool is_typed = false;  // or else it is taken to return whatever is wanted of it
};

/// The name of a UserCall with no arguments that stands for a constant which was left out of a plan.
inline constexpr std::string_view kHiddenConstant = "?";

/// An argument of a higher-order function. Its own one argument is its body. Variables are numbered from 1 in the
/// order in which they come into reach, so lambdas that differ only in their names are the same.
struct Lambda {
  Attributes parameters;
};

struct LambdaVariable {
  Attribute variable;
};

/// Within a subquery, a column of an enclosing query.
struct OuterReference {
  Attribute column;
};

/// A query within an expression. The arguments are the values that stand before IN, then one for each parameter. The
/// optimiser leaves only those of the kind Constant, and turns the others into joins.
struct Subquery {
  enum class Kind { Constant, Scalar, Exists, In };  // a Constant is a scalar one that runs once, as a query of its own
  Kind kind = Kind::Scalar;
  NodePtr plan;
  int number = 0;         // among the query's joins and subqueries
  Attributes parameters;  // the outer columns that `plan` reads
  std::optional<Strategy> hint;
  std::size_t column = 0;  // of a Constant's plan, which several may share
  NodePtr logical;         // what that plan was made from, once it is physical
};

/// One side of a join filters the other. The arguments are the key, and the key of `source`. It only saves work, so
/// TRUE is always a valid result.
struct RuntimeFilter {
  enum class Method { Bloom, PartitionPruning };
  Method method = Method::Bloom;
  NodePtr source;
  int join_number = 0;
  bool runs_alone = true;  // as a job of its own, rather than on its join's broadcast
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

struct Expr {
  using Form =
      std::variant<Literal, Attribute, Call, UserCall, Lambda, LambdaVariable, OuterReference, Subquery, RuntimeFilter>;

  /// What holds anywhere in the tree. It is worked out once, so that rules need not walk long expressions to ask.
  struct Summary {
    std::size_t hash = 0;
    double size = 1;  // nodes, with a shared part counted each time
    bool reads_columns = false, reads_clock = false, is_random = false;
    bool is_opaque = false;  // some part cannot be evaluated
    bool has_aggregate = false, calls_python = false;
    bool has_subquery = false;  // a runtime filter, or one that has yet to become a join
    bool has_constant_subquery = false, reads_outer = false;
    int free_variable = 0;  // the first that belongs to a higher-order call further out, if any
  };

  Form form;
  DataType type;
  Exprs args;
  Summary summary;

  template <typename Alternative>
  [[nodiscard]] const Alternative* as() const {
    return std::get_if<Alternative>(&form);
  }
  template <typename... Alternatives>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Alternatives>(form) || ...);
  }
  /// The entry that it calls, or null.
  [[nodiscard]] const Function* function() const { return is<Call>() ? as<Call>()->function : nullptr; }
  [[nodiscard]] Op op() const { return is<Call>() ? function()->op : Op::Other; }
  template <typename... Ops>
  [[nodiscard]] bool calls(Ops... ops) const {
    return ((op() == ops) || ...);
  }
  [[nodiscard]] bool calls_named(std::string_view name) const { return is<Call>() && function()->name() == name; }
  [[nodiscard]] bool takes_lambda() const { return !args.empty() && args.back()->is<Lambda>(); }
  [[nodiscard]] bool calls_kind(FunctionKind kind) const { return is<Call>() && function()->kind == kind; }

  /// Only of a literal, and only of a column.
  [[nodiscard]] const Value& value() const { return std::get<Literal>(form).value; }
  [[nodiscard]] const Attribute& column() const { return std::get<Attribute>(form); }
};

/// An expression and the column that holds its result.
struct NamedExpr {
  ExprPtr expr;
  Attribute as;

  [[nodiscard]] bool is_pass_through() const { return expr->is<Attribute>() && expr->column() == as; }
};

struct SortKey {
  ExprPtr expr;
  bool ascending = true;
  bool nulls_first = true;
};

ExprPtr make_expr(Expr::Form form, DataType type, Exprs args = {});
ExprPtr literal(Value value, DataType type);
ExprPtr column(const Attribute& attribute);
Exprs columns(const Attributes& attributes);
std::vector<NamedExpr> pass_through(const Attributes& attributes);
ExprPtr call(Op op, DataType type, Exprs args);
ExprPtr predicate(Op op, Exprs args);
ExprPtr with_args(const ExprPtr& expr, Exprs args);

/// Whether `value` is among the constants, which are looked up rather than compared one by one.
ExprPtr in_set(const ExprPtr& value, std::vector<Value> constants);

/// The parts between top-level ANDs (or ORs); none for a null pointer.
Exprs conjuncts(const ExprPtr& condition);
Exprs disjuncts(const ExprPtr& condition);

/// The parts joined by AND (or OR); a null pointer for none.
ExprPtr conjunction(const Exprs& parts);
ExprPtr disjunction(const Exprs& parts);

using ExprRule = std::function<ExprPtr(const ExprPtr&)>;

/// Rewrites each argument. A rule returns its argument to leave it alone.
ExprPtr map_args(const ExprPtr& expr, const ExprRule& rule);
/// Rewrites bottom-up.
ExprPtr transform(const ExprPtr& expr, const ExprRule& rule);
bool contains(const ExprPtr& expr, const std::function<bool(const Expr&)>& test);
void for_each_part(const ExprPtr& expr, const std::function<void(const Expr&)>& visit);

/// Replaces each column that `definitions` names by its expression.
ExprPtr substitute(const ExprPtr& expr, const std::vector<NamedExpr>& definitions);

/// The same, or null where the copies would make it far larger than its parts. A chain of steps that each use a column
/// several times would otherwise grow without bound.
ExprPtr substitute_if_compact(const ExprPtr& expr, const std::vector<NamedExpr>& definitions);

/// The columns read, without those of a runtime filter's source.
Attributes referenced(const ExprPtr& expr);
Attributes referenced(const Exprs& exprs);
void add_references(const ExprPtr& expr, IdSet& ids);
IdSet ids_of(const Attributes& attributes);
bool reads_only(const ExprPtr& expr, const IdSet& ids);

/// The column that the expression is, or null if it is computed.
const Attribute* as_column(const ExprPtr& expr);
/// The value of a literal that holds that alternative, or null.
template <typename Held>
const Held* as_constant(const ExprPtr& expr) {
  return expr->is<Literal>() ? std::get_if<Held>(&expr->value()) : nullptr;
}
/// The constants, NULL aside, that an equality or IN compares its first argument with.
std::vector<Value> listed_values(const Expr& test);
const ExprPtr& without_cast(const ExprPtr& expr);
/// The plan of a subquery or of a runtime filter; null for any other expression.
NodePtr subquery_of(const Expr& expr);
ExprPtr with_subquery(const Expr& expr, NodePtr plan);

bool same_expr(const ExprPtr& a, const ExprPtr& b);
bool contains_expr(const Exprs& list, const ExprPtr& expr);

/// Of the call itself, whatever its arguments.
bool is_random_call(const Expr& expr);
bool is_deterministic(const ExprPtr& expr);
bool has_subquery(const ExprPtr& expr);
bool has_aggregate(const ExprPtr& expr);
bool tests_for_null(const ExprPtr& expr);

/// <, <=, > or >=.
bool is_ordering(Op op);
/// Those, = or <=>.
bool is_comparison(Op op);

/// Whether Spark knows that a NULL argument always makes the result NULL.
bool is_null_intolerant(const Expr& expr);

/// The comparison that holds with its operands swapped.
Op mirrored(Op comparison);

}  // namespace joinsim
