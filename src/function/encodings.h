#pragma once

#include <string>
#include <string_view>

#include "core/value.h"

namespace joinsim::entries {

/// Two digits for each byte.
std::string hex_digits(std::string_view bytes, std::string_view alphabet = "0123456789ABCDEF");

/// NULL unless all are digits. With an odd number of them, the first byte has one.
Value from_hex(std::string_view digits);

}  // namespace joinsim::entries
