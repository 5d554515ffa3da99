#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

// One entry for each of Spark's functions and operators. Every pass learns what it needs about a call from its entry.
namespace joinsim {

/// Names the few entries that some rule treats in a way of its own. A new function needs none.
enum class Op : std::uint8_t {
  Other,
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
  In,     // the value, then the list
  InSet,  // the value, the list of constants as written, and the same list sorted
  Like,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Pmod,
  Negate,
  Case,  // when, then, when, then, ..., else
  Coalesce,
  Concat,
  Hash,
  Rand,
  MonotonicId,
  Array,
  Sequence,
  Size,
  Subscript,  // array[index] or map[key]
  Field,      // a struct or an array of them, and the field's name
  Count,      // count(*) has no arguments
  Sum,
  Min,
  Max,
  Avg,
  RowNumber,
  Rank,
  DenseRank,
  Ntile,
};

enum class FunctionKind : std::uint8_t { Scalar, Aggregate, Window, Generator };

/// What a NULL argument does.
enum class Nulls : std::uint8_t {
  Propagate,   // the result is NULL, and an aggregate skips the row. Spark infers IS NOT NULL filters from this
  Undeclared,  // the same, but Spark's optimiser does not know it
  Seen,        // the evaluator decides
};

enum class Determinism : std::uint8_t { Always, ReadsClock, Random };

/// Roughly what one call costs.
enum class Effort : std::uint8_t {
  Plain,     // a few instructions
  Text,      // builds a string or a collection
  Calendar,  // works out civil dates
  Pattern,   // runs a regular expression
  Parse,     // reads or writes JSON, XML, CSV or a formatted number or time
  Digest,    // hashes or encrypts
};

/// What an aggregate keeps for each group, and so sends through the shuffle.
struct AggregateState {
  enum class Holds : std::uint8_t { FixedFields, Sketch, EachDistinctValue, EveryValue };
  Holds holds = Holds::FixedFields;
  int bytes = 8;  // of the fixed fields, or of a full sketch

  [[nodiscard]] bool grows() const { return holds == Holds::EachDistinctValue || holds == Holds::EveryValue; }
};

/// The session's time zone, and the instant that its query takes for the present.
struct Clock {
  TimeZone zone;
  std::int64_t now = 0;
};

/// What sets one row apart for a function that is not deterministic.
struct Chance {
  std::uint64_t row = 0, bits = 0;
};

/// Gives the result of the lambda at a position among a call's arguments. Values that it has no names for are ignored.
using ApplyLambda = std::function<Value(std::size_t position, std::initializer_list<Value> values)>;

/// One call's arguments. Each argument of an aggregate is the list of its values in one group.
struct Invocation {
  std::span<const Value> values;
  std::span<const DataType> types;
  const DataType& result;
  const Clock& clock;
  bool ansi = true;  // spark.sql.ansi.enabled
  Chance chance;
  const ApplyLambda* lambdas = nullptr;  // each stands as NULL among the values

  [[nodiscard]] Value lambda(std::size_t i, std::initializer_list<Value> given) const { return (*lambdas)(i, given); }
  [[nodiscard]] std::size_t size() const { return values.size(); }
  [[nodiscard]] const Value& operator[](std::size_t i) const { return values[i]; }
  [[nodiscard]] const std::string& text(std::size_t i) const { return std::get<std::string>(values[i]); }
  [[nodiscard]] std::int64_t whole(std::size_t i) const { return std::get<std::int64_t>(values[i]); }
  [[nodiscard]] double real(std::size_t i) const { return std::get<double>(values[i]); }
  [[nodiscard]] const std::vector<Value>& items(std::size_t i) const { return items_of(values[i]); }
};

/// A generator returns a list of its rows' cells, row by row.
using Evaluate = Value (*)(const Invocation&);

/// For a function that skips some of its `count` arguments. `argument` evaluates one.
using EvaluateLazily = Value (*)(std::size_t count, const std::function<Value(std::size_t)>& argument);

/// What the analyser knows about one argument.
struct Operand {
  DataType type;
  const Value* constant = nullptr;
  bool is_untyped = false;  // a user's function with no stated type, which is taken to return whatever is wanted
  std::string_view name;    // of a column or a field
  bool is_lambda = false;   // then `type` is its result's
};

/// The type that each argument is cast to, and the result's. A generator's result is a struct of its columns.
struct Typing {
  std::vector<DataType> operands;
  DataType result;
};

/// Finishes what the signature began, where a signature cannot say it all. It may throw a TypeMismatch.
using TypeRule = void (*)(std::span<const Operand> operands, Typing& typing, bool ansi);

struct Function {
  FunctionKind kind = FunctionKind::Scalar;
  std::string_view names;       // with spaces between; an operator is listed under its symbol
  std::string_view signature;   // see signature.h
  Evaluate evaluate = nullptr;  // none if joinsim knows only its kind and types
  EvaluateLazily evaluate_lazily = nullptr;
  TypeRule type_rule = nullptr;
  Op op = Op::Other;
  Op stands_for = Op::Other;  // once it is typed, the call becomes one of that entry
  Nulls nulls = Nulls::Propagate;
  Determinism determinism = Determinism::Always;
  Effort effort = Effort::Plain;
  AggregateState state;
  std::string_view parameters;  // for `name => value`, with spaces between; `name=text` gives a default
  bool is_infix = false;
  bool is_one_to_one = false;       // different arguments all but always give different results
  bool ignores_duplicates = false;  // an aggregate that gives the same with DISTINCT

  [[nodiscard]] constexpr std::string_view name() const { return names.substr(0, names.find(' ')); }
  [[nodiscard]] constexpr bool has_evaluator() const { return evaluate != nullptr || evaluate_lazily != nullptr; }

 private:
  template <typename Member>
  [[nodiscard]] constexpr Function with(Member Function::*member, Member value) const {
    Function copy = *this;
    copy.*member = value;
    return copy;
  }

 public:
  // These let an entry read as one sentence.
  [[nodiscard]] constexpr Function typed_by(TypeRule rule) const { return with(&Function::type_rule, rule); }
  [[nodiscard]] constexpr Function lazy(EvaluateLazily rule) const {
    return with(&Function::evaluate_lazily, rule).sees_nulls();
  }
  [[nodiscard]] constexpr Function known_as(Op own) const { return with(&Function::op, own); }
  [[nodiscard]] constexpr Function becomes(Op other) const { return with(&Function::stands_for, other); }
  [[nodiscard]] constexpr Function sees_nulls() const { return with(&Function::nulls, Nulls::Seen); }
  [[nodiscard]] constexpr Function hides_null_rule() const { return with(&Function::nulls, Nulls::Undeclared); }
  [[nodiscard]] constexpr Function reads_clock() const { return with(&Function::determinism, Determinism::ReadsClock); }
  [[nodiscard]] constexpr Function random() const { return with(&Function::determinism, Determinism::Random); }
  [[nodiscard]] constexpr Function costs(Effort own) const { return with(&Function::effort, own); }
  [[nodiscard]] constexpr Function keeps(AggregateState own) const { return with(&Function::state, own); }
  [[nodiscard]] constexpr Function takes(std::string_view own) const { return with(&Function::parameters, own); }
  [[nodiscard]] constexpr Function infix() const { return with(&Function::is_infix, true); }
  [[nodiscard]] constexpr Function one_to_one() const { return with(&Function::is_one_to_one, true); }
  [[nodiscard]] constexpr Function blind_to_duplicates() const { return with(&Function::ignores_duplicates, true); }
};

/// Null if Spark has no function of that name, in lower case.
const Function* find_function(std::string_view name);
const Function& function_of(Op op);
std::vector<const Function*> all_functions();

}  // namespace joinsim
