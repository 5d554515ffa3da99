#pragma once

#include "planner/rules.h"

namespace joinsim::planner {

/// Runs each Python function in an operator of its own, beneath the one that uses it. Spark's ExtractPythonUDFs and
/// ExtractPythonUDFFromJoinCondition.
///
///     Filter score(y) > 1 AND k = 2    =>  Filter pythonUDF0 > 1
///     +- b                                 +- BatchEvalPython score(y) AS pythonUDF0
///                                             +- Filter k = 2
///                                                +- b
///
/// A call that reads both sides of a join runs after it. Spark refuses that for any join but an inner one.
NodePtr extract_python_calls(const NodePtr& plan, RuleContext& context);

}  // namespace joinsim::planner
