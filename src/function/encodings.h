#pragma once

#include <string>
#include <string_view>

namespace joinsim::entries {

/// Two digits for each byte.
std::string hex_digits(std::string_view bytes, std::string_view alphabet = "0123456789ABCDEF");

}  // namespace joinsim::entries
