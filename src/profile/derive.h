#pragma once

#include "plan/node.h"
#include "profile/relation.h"

namespace joinsim::profile {

/// Adds a computed column. A CASE splits the slices by its branches.
void add_column(Relation& relation, const NamedExpr& item, Context& context);

/// Whether it calls a function that joinsim cannot evaluate, or cannot with these arguments.
bool has_unknown_call(const ExprPtr& expr, const Relation& relation);

/// `expr` with each random draw and unknown call replaced by a new column of `relation`.
ExprPtr with_unknowns_as_columns(const ExprPtr& expr, Relation& relation, Context& context);

/// How a column of every slice was computed, if what it read is still known; otherwise the expression itself.
ExprPtr definition_of(const ExprPtr& expr, std::span<const Slice> slices);

}  // namespace joinsim::profile
