#include "plan/evaluate.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "core/error.h"
#include "core/random.h"
#include "function/faults.h"

namespace joinsim {

Value apply(const Expr& call, std::span<const Value> args, bool ansi, Chance chance) {
  const Call& own = *call.as<Call>();
  const Function& function = *own.function;
  if (function.evaluate_lazily != nullptr)
    return function.evaluate_lazily(args.size(), [&](std::size_t i) { return args[i]; });
  if (function.nulls != Nulls::Seen && std::ranges::any_of(args, is_null)) return {};
  return function.evaluate({args, own.operand_types, call.type, own.clock, ansi, chance});
}

namespace {

class RowEvaluation {
 public:
  RowEvaluation(const std::function<Value(const Expr&)>& leaf, bool ansi, Chance chance)
      : leaf_(leaf), ansi_(ansi), chance_(chance) {}

  Value of(const Expr& expr) {
    return match<Value>(
        expr.form, [](const Literal& literal) { return literal.value; },
        [&](const Call& call) { return of_call(expr, call); },
        [&](const LambdaVariable& own) {
          const auto found = std::find_if(bound_.rbegin(), bound_.rend(),
                                          [&](const auto& entry) { return entry.first == own.variable.id; });
          return found != bound_.rend() ? *found->second : Value();
        },
        [](const Lambda&) { return Value(); },
        [&](const OneOf<Attribute, UserCall, OuterReference, Subquery, RuntimeFilter> auto&) { return leaf_(expr); });
  }

 private:
  Value of_call(const Expr& expr, const Call& call) {
    const Function& function = *call.function;
    const bool needs_many_rows = function.kind == FunctionKind::Aggregate || function.kind == FunctionKind::Window;
    const bool is_random = function.determinism == Determinism::Random;
    if (needs_many_rows || !function.has_evaluator() || (is_random && bound_.empty())) return leaf_(expr);
    const auto argument = [&](std::size_t i) { return of(*expr.args[i]); };
    if (function.evaluate_lazily != nullptr) return function.evaluate_lazily(expr.args.size(), std::cref(argument));
    boost::container::small_vector<Value, 3> args;
    for (std::size_t i = 0; i < expr.args.size(); ++i) args.push_back(argument(i));
    const std::span<const Value> values(args.data(), args.size());
    if (is_random) chance_.bits = random_bits(chance_.bits, 1);
    if (!expr.takes_lambda()) return joinsim::apply(expr, values, ansi_, chance_);
    if (is_null(args[0])) return {};
    const ApplyLambda lambdas = [&](std::size_t i, std::initializer_list<Value> given) {
      return of_lambda(*expr.args[i], given);
    };
    return function.evaluate({values, call.operand_types, expr.type, call.clock, ansi_, {}, &lambdas});
  }

  Value of_lambda(const Expr& lambda, std::initializer_list<Value> given) {
    // Lambdas within lambdas multiply their work, and could keep one row busy for hours.
    check_value_size(++applications_);
    const Attributes& parameters = lambda.as<Lambda>()->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) bound_.emplace_back(parameters[i].id, given.begin() + i);
    Value result = of(*lambda.args[0]);
    bound_.resize(bound_.size() - parameters.size());
    return result;
  }

  const std::function<Value(const Expr&)>& leaf_;
  bool ansi_;
  Chance chance_;
  std::vector<std::pair<int, const Value*>> bound_;
  std::int64_t applications_ = 0;
};

}  // namespace

Value evaluate(const Expr& expr, const std::function<Value(const Expr&)>& leaf, bool ansi, Chance chance) {
  return RowEvaluation(leaf, ansi, chance).of(expr);
}

bool is_evaluable(const ExprPtr& expr) {
  return !expr || (!expr->summary.is_opaque && !expr->summary.is_random && expr->summary.free_variable == 0);
}

std::optional<Value> constant_value(const ExprPtr& expr, bool ansi) {
  if (expr->summary.reads_columns || !is_evaluable(expr)) return std::nullopt;
  try {
    return evaluate(*expr, {}, ansi);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Value evaluate_leniently(const Expr& expr, const std::function<Value(const Expr&)>& leaf) {
  try {
    return evaluate(expr, leaf, false);
  } catch (const InputError&) {
    return {};
  }
}

Value cast_leniently(const Value& value, const DataType& from, const DataType& to) {
  try {
    return cast_value(value, from, to, false);
  } catch (const InputError&) {
    return {};
  }
}

Value evaluate_at(const Expr& expr, const Value& value) {
  return evaluate_leniently(expr, [&](const Expr&) { return value; });
}

}  // namespace joinsim
