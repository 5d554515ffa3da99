#pragma once

#include <functional>
#include <string>

#include "advise/answers.h"

namespace joinsim::advise {

inline constexpr std::size_t kMaxSweepPoints = 10'000;

/// One --vary option.
struct Axis {
  SweepAxis points;
  /// Writes a number as a value of this key, to three or four digits. Empty if the values are not numbers.
  std::function<std::string(double)> spell;
  std::function<double(const std::string&)> read;
};

/// "KEY=a,b,c" or "KEY=lo..hi[:points]".
Axis parse_axis(const std::string& option, const scenario::Document& document);

}  // namespace joinsim::advise
