#pragma once

#include <optional>

#include "function/coercion.h"

// A signature lists a function's arguments and its result, as in "string, int, int? -> string".
//
//   string, decimal(10,2)   that type; an argument is cast to it where Spark does so unasked
//   any                     any type, as it is
//   number                  any numeric type, as it is; text becomes a double
//   T, K, V                 every argument with that letter is cast to one type
//   array<T>, map<K,V>      a collection of such; `struct` is any struct
//   int?                    may be left out
//   string...               any number of them, even none
//   (T, int?) => boolean    a lambda, with the types of its variables and of its result
//   #1                      the type of the first argument
//   struct<pos:int,col:T>   as a result, a struct or a generator's columns
//
// Overloads stand side by side with `|` between them. The first that fits with no cast is taken, or else the first that
// fits with casts. An entry with a type rule may leave out the result.
namespace joinsim {

/// Throws a TypeMismatch if the operands do not suit the function.
Typing typing_of(const Function& function, std::span<const Operand> operands, bool ansi);

/// The types of the `count` variables of the lambda at `position`, given the other operands. Throws a TypeMismatch if
/// no such lambda can stand there.
std::vector<DataType> variable_types(const Function& function, std::span<const Operand> operands, std::size_t position,
                                     std::size_t count, bool ansi);

/// Whether some overload takes that many arguments.
bool takes_count(const Function& function, std::size_t count);

/// The type that the function's first fitting overload names for an argument, if it names one. Any array or map is one
/// of strings.
std::optional<DataType> expected_type(const Function& function, std::size_t position, std::size_t count);

/// The result of its first overload, if that does not depend on the arguments.
std::optional<DataType> fixed_result(const Function& function);

}  // namespace joinsim
