#pragma once

#include "profile/relation.h"

namespace joinsim::profile {

/// The rows for which the condition is true. A null condition keeps them all.
Relation keep(const Relation& input, const ExprPtr& condition, Context& context);

/// Those rows, and the rows for which it is false or NULL.
std::pair<Relation, Relation> partition(const Relation& input, const ExprPtr& condition, Context& context);

/// Columns that count up with the row number rise together, as a calendar's days and years do. Once `cut` has lost
/// values, this narrows the others.
void narrow_sequences(Slice& slice, const Column& cut);

}  // namespace joinsim::profile
