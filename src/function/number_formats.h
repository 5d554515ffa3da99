#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace joinsim::entries {

/// A format of to_number() and to_char(), such as 'S$9,999.00': a sign, a currency, groups of digits, a fraction, and a
/// sign again.
class NumberFormat {
 public:
  /// Nothing if Spark rejects it.
  static std::optional<NumberFormat> of(std::string_view format);

  [[nodiscard]] DataType type() const;
  /// The digits of a decimal of that type, or nothing if the text does not fit.
  [[nodiscard]] std::optional<Value> read(std::string_view text) const;
  /// `number` is in plain digits. Where they do not fit, each is a #.
  [[nodiscard]] std::string written(std::string_view number) const;

 private:
  enum class Sign : std::uint8_t { None, Either, Minus, Brackets };

  Sign before_ = Sign::None, after_ = Sign::None;
  bool has_currency_ = false, has_point_ = false;
  std::vector<std::string> groups_;  // one that starts with 0 has all its digits
  std::size_t places_ = 0;
};

}  // namespace joinsim::entries
