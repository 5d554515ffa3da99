#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Makes an outer join stricter when a later condition rejects the rows that it pads with NULLs. Spark's
/// EliminateOuterJoin.
///
///     Filter b.y > 10                 =>  Filter b.y > 10
///     +- Join LeftOuter, a.k = b.k        +- Join Inner, a.k = b.k
///        :- a                                :- a
///        +- b                                +- b
///
/// A left or right join goes altogether when nothing reads its padded side, and it either repeats no row or feeds an
/// aggregate that cannot see repeats.
NodePtr eliminate_outer_joins(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
