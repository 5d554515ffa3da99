#include "function/json_path.h"

#include <algorithm>

#include "core/text.h"
#include "function/unmatched.h"

namespace joinsim {

std::optional<std::vector<PathStep>> steps_of_path(const std::string_view path) {
  if (!path.starts_with('$')) return std::nullopt;
  std::vector<PathStep> steps;
  for (std::string_view rest = path.substr(1); !rest.empty();) {
    const bool is_quoted = rest.starts_with("['");
    const std::size_t start = is_quoted ? 2 : 1;
    const std::size_t end =
        rest[0] == '.' ? std::min(rest.find_first_of(".[", 1), rest.size()) : rest.find(is_quoted ? "']" : "]");
    if (end == std::string_view::npos || end <= start || (rest[0] != '.' && rest[0] != '[')) {
      if (rest.starts_with("..") || rest[0] == ' ') throw Unmatched("the JSON path " + quote_string(path));
      return std::nullopt;
    }
    const std::string_view word = rest.substr(start, end - start);
    if (word[0] == ' ' || word.size() > (rest[0] == '[' && !is_quoted ? 9 : word.size()) ||
        (is_quoted && word.find_first_of("'?") != std::string_view::npos) ||
        (word[0] == '*' && (!rest.starts_with("[*]") || std::ranges::any_of(steps, &PathStep::is_wildcard))))
      throw Unmatched("the JSON path " + quote_string(path));
    if (rest[0] == '.' || is_quoted) {
      steps.push_back({.name = word, .is_quoted = is_quoted});
    } else if (word.find_first_not_of("0123456789") == std::string_view::npos) {
      steps.push_back({.index = std::stoul(std::string(word))});
    } else if (word == "*") {
      steps.emplace_back();
    } else {
      return std::nullopt;
    }
    rest.remove_prefix(rest[0] == '.' ? end : end + start);
  }
  return steps;
}

const JsonValue* step_into(const JsonValue& value, const PathStep& step) {
  if (step.index)
    return value.form == JsonValue::Form::Array && *step.index < value.parts.size() ? &value.parts[*step.index]
                                                                                    : nullptr;
  if (!step.name || value.form != JsonValue::Form::Object) return nullptr;
  const auto found = std::ranges::find(value.parts, *step.name, &JsonValue::name);
  return found != value.parts.end() ? &*found : nullptr;
}

}  // namespace joinsim
