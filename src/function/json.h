#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim {

/// A JSON value that keeps an object's members in their order, even those that share a name.
struct JsonValue {
  enum class Form : std::uint8_t { Null, String, Literal, Verbatim, Array, Object };

  Form form = Form::Null;
  std::string text;  // a string's own, a number or a truth value as it was read, or JSON to be written as it is
  std::string name;  // of a member of an object
  std::vector<JsonValue> parts;

  /// The first value in the text. Nothing if it is not JSON; Unmatched if Spark's more lenient parser might read it.
  /// The parser of variants `is_strict`.
  static std::optional<JsonValue> read(std::string_view text, bool is_strict = false);

  [[nodiscard]] bool is_truth() const { return form == Form::Literal && (text == "true" || text == "false"); }
  [[nodiscard]] bool is_number() const { return form == Form::Literal && !is_truth(); }
  [[nodiscard]] bool is_whole_number() const { return is_number() && text.find_first_of(".eE") == std::string::npos; }

  /// Spark writes a fraction that it has read as a double, except within a variant.
  [[nodiscard]] std::string written(bool keeps_digits = false) const;
};

}  // namespace joinsim
