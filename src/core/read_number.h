#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <string_view>
#include <type_traits>

namespace joinsim {

/// std::from_chars on the start of `text`. Fractions go to fast_float, since libc++ reads none before its release 20.
template <typename Number>
std::from_chars_result read_number(std::string_view text, Number& number) {
  if constexpr (std::is_floating_point_v<Number>) {
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
    return {end, error};
  } else {
    return std::from_chars(text.data(), text.data() + text.size(), number);
  }
}

}  // namespace joinsim
