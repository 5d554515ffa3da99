#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim {

/// A JSON value that keeps an object's members in their order, even those that share a name.
struct JsonValue {
  enum class Form : std::uint8_t { Null, String, Literal, Array, Object };

  Form form = Form::Null;
  std::string text;  // a string's own, or a number or a truth value as Spark writes it
  std::string name;  // of a member of an object
  std::vector<JsonValue> parts;

  /// The first value in the text. Nothing if it is not JSON; Unmatched if Spark's more lenient parser might read it.
  static std::optional<JsonValue> read(std::string_view text);

  [[nodiscard]] std::string written() const;
};

}  // namespace joinsim
