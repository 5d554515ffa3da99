#pragma once

#include "profile/relation.h"

namespace joinsim::profile {

/// The rows for which the condition is true. A null condition keeps them all.
Relation keep(const Relation& input, const ExprPtr& condition, Context& context);

/// Those rows, and the rows for which it is false or NULL.
std::pair<Relation, Relation> partition(const Relation& input, const ExprPtr& condition, Context& context);

}  // namespace joinsim::profile
