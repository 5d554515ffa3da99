#pragma once

#include "profile/relation.h"

namespace joinsim::profile {

/// Whether it is a measured column that has text besides the values that it lists.
bool has_unlisted_text(const Column& column);

/// For such a column, as passing_values() is for others. The listed values are tested. What the others do was measured
/// with the query at hand, or else is assumed.
Distribution passing_text(const Column& column, const ExprPtr& test, bool wanted, Context& context);

}  // namespace joinsim::profile
