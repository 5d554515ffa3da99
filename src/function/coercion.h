#pragma once

#include <optional>
#include <stdexcept>

#include "function/function.h"

// Spark's implicit casts (AnsiTypeCoercion, TypeCoercion and DecimalPrecision).
namespace joinsim {

/// Arguments that do not suit their function. The analyser adds the place.
class TypeMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// Argument number `at`, from 0, is not what is `wanted`: "a number".
  TypeMismatch(std::size_t at, const std::string& wanted) : std::runtime_error(wanted), operand(at) {}

  std::optional<std::size_t> operand;
};

/// The type that both are cast to, to compare them.
DataType common_type(const DataType& a, const DataType& b, bool ansi);

/// The same, to put them in one column. Without ANSI rules, text then wins.
DataType wider_type(const DataType& a, const DataType& b, bool ansi);

using Widen = DataType (*)(const DataType&, const DataType&, bool ansi);

/// Sets the operands at `positions` to the one type that holds them all, and returns it.
DataType unify(std::span<const Operand> operands, std::span<const std::size_t> positions, Widen widen, Typing& typing,
               bool ansi);

/// The decimal that holds an integer type; any other type as it is.
DataType as_decimal(const DataType& type);

/// A decimal of these digits. Past 38 the fraction gives way first, down to `least_scale`.
DataType bounded_decimal(int whole_digits, int scale, int least_scale = 0);

/// A number's own type, or double for text and NULL. Throws for anything else.
DataType as_number(std::span<const Operand> operands, std::size_t position);

/// Whether Spark casts an argument unasked, for a function that wants that type.
bool casts_implicitly(const DataType& from, const DataType& to);

/// Whether CAST allows it.
bool can_cast(const DataType& from, const DataType& to);

}  // namespace joinsim
