#pragma once

#include <optional>
#include <vector>

#include "exec/relation.h"

namespace joinsim::exec {

/// One operator over whole columns, for the common operators and types. It gives nothing for the others, and when any
/// row overflows or divides by zero: plan/evaluate.h has the rules for those.
std::optional<Column> apply_kernel(Op op, const DataType& type, const std::vector<Column>& args);

}  // namespace joinsim::exec
