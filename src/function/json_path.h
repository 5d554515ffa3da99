#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "function/json.h"

namespace joinsim {

/// A step into an object or an array. One with neither a name nor an index is `[*]`.
struct PathStep {
  std::optional<std::string_view> name;
  std::optional<std::size_t> index;
  bool is_quoted = false;

  [[nodiscard]] bool is_wildcard() const { return !name && !index; }
};

/// The steps of `$.a['b'][0]`. Nothing if it is not a path.
std::optional<std::vector<PathStep>> steps_of_path(std::string_view path);

/// The one part that a step leads to, or null.
const JsonValue* step_into(const JsonValue& value, const PathStep& step);

}  // namespace joinsim
