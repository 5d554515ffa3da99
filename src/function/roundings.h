#pragma once

#include "core/value.h"

namespace joinsim::entries {

enum class Rounding : std::uint8_t { HalfUp, HalfEven, Floor, Ceiling };

/// A number as `digits` over ten to the power of `scale`, which may be negative.
struct ScaledDigits {
  Int128 digits = 0;
  std::int64_t scale = 0;

  /// Java rounds a finite double by the digits that it prints, not by its exact value.
  static ScaledDigits printed(double number);

  /// With at most that many places.
  [[nodiscard]] ScaledDigits rounded(std::int64_t places, Rounding rounding) const;
};

}  // namespace joinsim::entries
