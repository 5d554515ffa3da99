#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Makes one union of several, and projects each input apart. Spark's CombineUnions and PushProjectionThroughUnion.
///
///     Project k + 1    =>  Union
///     +- Union             :- Project k + 1
///        :- Union          :  +- a
///        :  :- a           :- Project k + 1
///        :  +- b           :  +- b
///        +- c              +- Project k + 1
///                             +- c
NodePtr combine_unions(const NodePtr& plan, RuleContext& context);

/// Beneath a DISTINCT, a union also takes in the inputs of another DISTINCT union, and reads equal inputs once. Spark's
/// CombineUnions and RemoveNoopUnion, which do this only before any other rule has run.
NodePtr combine_distinct_unions(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
