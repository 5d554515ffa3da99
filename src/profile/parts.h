#pragma once

#include <optional>

#include "profile/relation.h"

// The parts of nested columns. Each that a query reads becomes a column of the slice, so that filters and joins narrow
// it like any other, and a later reading of the same part finds it so.
namespace joinsim::profile {

bool reads_parts(const ExprPtr& expr);

/// `expr` with each field, entry and size of a column replaced by a column of `relation`. For a test, the rows in which
/// the whole is NULL or empty first get slices of their own, since all its parts are then missing together.
ExprPtr with_parts_as_columns(const ExprPtr& expr, Relation& relation, bool is_test);

/// The chance that array_contains() holds between two columns; nothing for any other test.
std::optional<double> chance_of_containing(const Slice& slice, const Expr& test);

/// The mean length of an array or a map in these rows; the usual one if joinsim cannot work it out.
double mean_entries(const ExprPtr& list, const Relation& input);

}  // namespace joinsim::profile
