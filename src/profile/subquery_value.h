#pragma once

#include "plan/node.h"
#include "profile/relation.h"

// An uncorrelated scalar subquery has one value, of which only the distribution is known.
namespace joinsim::profile {

/// The median, given the rows of its plan. Whoever wrote the subquery expects a row of it, so the value is NULL only if
/// that is all but ruled out.
Value typical_value(const Subquery& subquery, const Relation& rows);

/// The subquery in `column = (SELECT max(...) ...)`, or in the same with min(); null for any other test.
const Subquery* extreme_looked_for(const Expr& test);

/// Such a test looks for the row that holds the extreme, though no row need have the `typical` value. If less than one
/// row of `input` would, this gives a test that one row passes; otherwise null.
ExprPtr test_for_one_row(const Expr& test, const Value& typical, const Relation& input);

}  // namespace joinsim::profile
