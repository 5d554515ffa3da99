#pragma once

#include <optional>
#include <vector>

#include "exec/relation.h"

// The parts of apply_kernel that make or search strings.
namespace joinsim::exec {

Column integers_as_texts(const Column& integers);

/// Nothing if a result would be unusually long.
std::optional<Column> concatenation(const std::vector<Column>& parts);

/// LIKE, where every row has the same pattern and `%` is its only special character.
std::optional<Column> likeness(const Column& texts, const Column& patterns);

}  // namespace joinsim::exec
