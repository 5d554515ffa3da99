#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// Adds a computed column. A CASE splits the slices by its branches.
void add_column(Relation& relation, const NamedExpr& item, Context& context);

/// `expr` with each random draw and opaque call replaced by a new column of `relation`.
ExprPtr with_unknowns_as_columns(const ExprPtr& expr, Relation& relation, Context& context);

Relation exploded(const Relation& input, const Generate& generate, Context& context);

}  // namespace joinsim::profile
