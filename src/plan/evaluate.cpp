#include "plan/evaluate.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "core/error.h"

namespace joinsim {

Value apply(const Expr& call, std::span<const Value> args, bool ansi, Chance chance) {
  const Call& own = *call.as<Call>();
  const Function& function = *own.function;
  if (function.evaluate_lazily != nullptr)
    return function.evaluate_lazily(args.size(), [&](std::size_t i) { return args[i]; });
  if (function.nulls != Nulls::Seen && std::ranges::any_of(args, is_null)) return {};
  return function.evaluate({args, own.operand_types, call.type, own.clock, ansi, chance});
}

Value evaluate(const Expr& expr, const std::function<Value(const Expr&)>& leaf, bool ansi) {
  const auto argument = [&](std::size_t i) { return evaluate(*expr.args[i], leaf, ansi); };
  return match<Value>(
      expr.form, [](const Literal& literal) { return literal.value; },
      [&](const Call& call) {
        const Function& function = *call.function;
        const bool needs_many_rows = function.kind == FunctionKind::Aggregate || function.kind == FunctionKind::Window;
        if (needs_many_rows || !function.has_evaluator() || function.determinism == Determinism::Random)
          return leaf(expr);
        if (function.evaluate_lazily != nullptr) return function.evaluate_lazily(expr.args.size(), std::cref(argument));
        boost::container::small_vector<Value, 3> args;
        for (std::size_t i = 0; i < expr.args.size(); ++i) args.push_back(argument(i));
        return joinsim::apply(expr, {args.data(), args.size()}, ansi);
      },
      [&](const OneOf<Attribute, UserCall, Lambda, LambdaVariable, OuterReference, Subquery, RuntimeFilter> auto&) {
        return leaf(expr);
      });
}

bool is_evaluable(const ExprPtr& expr) { return !expr || (!expr->summary.is_opaque && !expr->summary.is_random); }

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
