#pragma once

#include <array>

namespace joinsim {

/// Every value of an enum that has a constexpr `name_of`, a switch that gives nothing for any other number. The
/// compiler holds that switch to the enum, so a new value cannot be left out here.
template <typename Enum>
inline constexpr auto kNamedValues = [] {
  constexpr int kCount = [] {
    int count = 0;
    while (!name_of(Enum{count}).empty()) ++count;
    return count;
  }();
  std::array<Enum, kCount> all{};
  for (int i = 0; i < kCount; ++i) all[i] = Enum{i};
  return all;
}();

}  // namespace joinsim
