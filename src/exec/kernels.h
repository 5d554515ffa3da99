#pragma once

#include <optional>
#include <vector>

#include "exec/relation.h"

namespace joinsim::exec {

/// One operator over whole columns, for the common operators and types. It gives nothing for the others, and when any
/// row overflows or divides by zero: plan/evaluate.h has the rules for those.
std::optional<Column> apply_kernel(Op op, const DataType& type, const std::vector<Column>& args);

/// Whether the call's arguments after the first are constants, in a way that the kernel below is quicker with.
bool has_constant_kernel(const Expr& call);
std::optional<Column> apply_constant_kernel(const Expr& call, const Column& first);

}  // namespace joinsim::exec
