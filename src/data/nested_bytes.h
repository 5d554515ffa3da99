#pragma once

#include <string>
#include <string_view>

#include "core/value.h"

// A column stores an array, a map or a struct as bytes that are equal, and ordered, as the values are. So joins, groups
// and sorts treat them as they treat strings.
namespace joinsim::data {

std::string nested_bytes(const Value& value);
Value nested_value(std::string_view bytes);

}  // namespace joinsim::data
