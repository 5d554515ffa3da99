#pragma once

#include <functional>
#include <optional>
#include <span>

#include "function/cast.h"
#include "plan/expression.h"

// An expression's value for one row. With `ansi` (spark.sql.ansi.enabled), overflow, division by zero and a bad cast
// throw an InputError that names Spark's error class; without it they wrap or give NULL.
namespace joinsim {

/// One call applied to its evaluated arguments. Its function must have an evaluator, and take no lambda.
Value apply(const Expr& call, std::span<const Value> args, bool ansi, Chance chance = {});

/// `leaf` supplies columns, random calls, and whatever has no evaluator. Within a lambda, a random call draws anew for
/// each element, from the row's `chance`.
Value evaluate(const Expr& expr, const std::function<Value(const Expr&)>& leaf, bool ansi, Chance chance = {});

/// Whether the result depends on nothing but the columns read.
bool is_evaluable(const ExprPtr& expr);

/// Nothing if it reads a column, cannot be evaluated, or fails.
std::optional<Value> constant_value(const ExprPtr& expr, bool ansi);

/// The value when every column holds `value`. It never fails: an overflow wraps, and any other fault is NULL.
Value evaluate_at(const Expr& expr, const Value& value);

Value cast_leniently(const Value& value, const DataType& from, const DataType& to);

/// Likewise, with the columns that `leaf` supplies.
Value evaluate_leniently(const Expr& expr, const std::function<Value(const Expr&)>& leaf);

}  // namespace joinsim
