#pragma once

#include "core/value.h"

namespace joinsim {

/// Spark's CAST, between types that can_cast() allows.
Value cast_value(const Value& value, const DataType& from, const DataType& to, bool ansi);

}  // namespace joinsim
