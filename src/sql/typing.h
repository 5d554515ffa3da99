#pragma once

#include "function/coercion.h"
#include "plan/expression.h"

// Puts in the casts that a call's entry asks for. Each of these throws a TypeMismatch where the types do not suit.
namespace joinsim::sql {

/// The settings of the session that change what a query means.
struct Semantics {
  bool ansi = true;  // spark.sql.ansi.enabled
  Clock clock;
};

/// The entry of explode() or its kin, under its own name or with `_outer` after it. Null for any other name.
const Function* find_generator(std::string_view name);

/// `expr` itself if it already has that type. A user's function with no stated type takes it on.
ExprPtr cast_to(const ExprPtr& expr, const DataType& type);

/// An explicit CAST, or TRY_CAST.
ExprPtr checked_cast(const ExprPtr& expr, const DataType& type, bool is_try = false);

/// The types of the `count` variables of the lambda at `position` among a call's arguments.
std::vector<DataType> typed_variables(const Function& function, const Exprs& args, std::size_t position,
                                      std::size_t count, const Semantics& semantics);

/// The call over its arguments, each cast as Spark would.
ExprPtr typed_call(Call call, Exprs args, const Semantics& semantics);

}  // namespace joinsim::sql
