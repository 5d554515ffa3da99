#pragma once

#include "core/value.h"

namespace joinsim::entries {

/// Of keys and values in turn, the keys if `first` is 0, and the values if it is 1.
std::vector<Value> every_other(std::span<const Value> items, std::size_t first);

/// The map of these keys and values in turn. Fails, as Spark does, if a key is NULL or stands twice.
Value checked_map(std::vector<Value> items, const DataType& type);

}  // namespace joinsim::entries
