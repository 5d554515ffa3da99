#pragma once

#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinsim {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The end() of a string_view need not be a pointer.
inline const char* end_of(std::string_view text) { return text.data() + text.size(); }

std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string_view trim(std::string_view text);

/// Equality that ignores ASCII case, as Spark compares names.
bool same_name(std::string_view a, std::string_view b);

/// The candidate that `name` is most likely a misspelling of, if one is near enough.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& candidates,
                                        std::size_t most_edits = 4);

/// "Did you mean 'x'?" for the nearest candidate, or else `otherwise`.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates, std::string otherwise = "");

/// `name` as a SQL identifier, back-quoted unless it is a plain word.
std::string quote_name(std::string_view name);

/// `text` as a SQL string literal.
std::string quote_string(std::string_view text);

/// The texts that `show` gives for `items`, with `separator` between them.
template <typename Items, typename Show>
std::string joined(const Items& items, std::string_view separator, Show show) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    text += show(item);
    first = false;
  }
  return text;
}

inline std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  return joined(items, separator, [](const std::string& item) { return item; });
}

}  // namespace joinsim
