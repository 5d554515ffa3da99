#pragma once

#include <functional>
#include <optional>
#include <span>

#include "plan/expression.h"

// Spark's rules for one row: NULLs, casts, overflow and decimals. With `ansi` (spark.sql.ansi.enabled), overflow,
// division by zero and a bad cast throw an InputError that names Spark's error class; without it they wrap or give
// NULL.
namespace joinsim {

Value cast_value(const Value& value, DataType from, DataType to, bool ansi);

/// One operator applied to its evaluated arguments: any from Cast to DateTrunc.
Value apply(const Expr& expr, std::span<const Value> args, bool ansi);

/// `leaf` supplies columns and whatever else has no rule of its own: Rand, MonotonicId, Function and subqueries.
/// And, Or, Case and Coalesce evaluate only the arguments that they need.
Value evaluate(const Expr& expr, const std::function<Value(const Expr&)>& leaf, bool ansi);

/// Whether the result depends on nothing but the columns read.
bool is_evaluable(const ExprPtr& expr);

}  // namespace joinsim
