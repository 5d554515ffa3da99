#pragma once

#include <optional>

#include "core/types.h"

namespace joinsim::store {

/// The type of a column that is an `a` in some files and a `b` in others, if there is one. A struct gets the fields of
/// both.
std::optional<DataType> widened(const DataType& a, const DataType& b);

/// Whether values that are stored as one type can be read as the other.
bool can_read_as(const DataType& stored, const DataType& wanted);

}  // namespace joinsim::store
