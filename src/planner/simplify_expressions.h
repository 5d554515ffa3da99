#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Folds constants and puts conditions in one normal form, which can reveal a join key. Spark's ConstantFolding,
/// NullPropagation, BooleanSimplification, SimplifyConditionals, SimplifyBinaryComparison, SimplifyCasts, OptimizeIn,
/// ReplaceNullWithFalseInPredicate and OptimizeJoinCondition.
///
///     Filter NOT (x < 10 + 10)                          =>  Filter x >= 20
///     +- Join (a.k = b.k AND p) OR (a.k = b.k AND q)        +- Join a.k = b.k AND (p OR q)
///
/// A constant that fails, such as 1 / 0, is left for a row to reach.
NodePtr simplify_expressions(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
