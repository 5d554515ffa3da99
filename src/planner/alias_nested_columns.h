#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Takes fields out of a nested column beneath a join, an aggregate, a sort and their kin, if nothing above reads the
/// rest of it. Spark's NestedColumnAliasing, which is a part of its ColumnPruning.
///
///     Project s.x           =>  Project _extract_x
///     +- Join a.k = b.k         +- Join a.k = b.k
///        :- a [k, s]               :- Project k, s.x AS _extract_x
///        +- b [k]                  :  +- a [k, s]
///                                  +- b [k]
///
/// Where only one field of exploded structs is read, only that field is exploded (GeneratorNestedColumnAliasing).
NodePtr alias_nested_columns(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
