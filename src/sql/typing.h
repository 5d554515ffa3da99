#pragma once

#include <optional>
#include <stdexcept>

#include "plan/expression.h"

// Spark's implicit casts and result types (AnsiTypeCoercion, TypeCoercion, DecimalPrecision).
namespace joinsim::sql {

/// Operands that do not go together. The analyzer adds the place.
class TypeMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The type that both are cast to, to compare them or put them in one column.
DataType common_type(DataType a, DataType b, bool ansi);

/// `expr` itself if it already has that type. An opaque function is taken to return whatever is wanted of it.
ExprPtr cast_to(const ExprPtr& expr, DataType type);

/// An explicit CAST.
ExprPtr checked_cast(const ExprPtr& expr, DataType type);

/// The operator over its arguments, each cast as Spark would.
ExprPtr typed_call(Op op, Exprs args, bool ansi);

}  // namespace joinsim::sql
