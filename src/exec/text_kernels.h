#pragma once

#include <optional>
#include <vector>

#include "exec/relation.h"

// The parts of apply_kernel that make or search strings.
namespace joinsim::exec {

Column integers_as_texts(const Column& integers);

/// Nothing if a result would be unusually long.
std::optional<Column> concatenation(const std::vector<Column>& parts);

/// Sets the flag of each text that equals `wanted`.
void mark_equal_texts(std::span<const data::Text> texts, data::Text wanted, Flag* flags);

/// Nothing unless `start` counts from the front, and the texts are ASCII as far as they are read.
std::optional<Column> ascii_substrings(const Column& texts, std::int64_t start, std::int64_t length);

/// LIKE, where every row has the same pattern and `%` is its only special character.
std::optional<Column> likeness(const Column& texts, const Column& patterns);

}  // namespace joinsim::exec
