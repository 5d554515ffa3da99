#include "conf/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace joinsim {
namespace {

/// Takes the next line off `text`, without the space around it.
std::string_view take_line(std::string_view& text, int& line_number) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  ++line_number;
  return trim(line);
}

bool is_continued(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

/// Takes a run of \\uXXXX off `text`, since two of them may spell one character.
std::string take_unicode_escapes(std::string_view& text, int line_number) {
  constexpr std::size_t kLength = 6;
  std::u16string units;
  for (; text.starts_with("\\u"); text.remove_prefix(kLength)) {
    std::uint16_t unit = 0;
    if (text.size() < kLength ||
        std::from_chars(text.data() + 2, text.data() + kLength, unit, 16).ptr != text.data() + kLength) {
      throw InputError(fmt::format("line {}", line_number), "\\u is not followed by four hexadecimal digits",
                       "Double each backslash in a path");
    }
    units += static_cast<char16_t>(unit);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string without_escapes(std::string_view text, int line_number) {
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with("\\u")) {
      plain += take_unicode_escapes(text, line_number);
      continue;
    }
    const bool is_escaped = text.size() > 1 && text[0] == '\\';
    const char c = text[is_escaped ? 1 : 0];
    const auto control = is_escaped ? std::string_view("tnrf").find(c) : std::string_view::npos;
    plain += control == std::string_view::npos ? c : "\t\n\r\f"[control];
    text.remove_prefix(is_escaped ? 2 : 1);
  }
  return plain;
}

Property split_property(std::string_view line, int line_number) {
  const std::string_view key = line.substr(0, line.find_first_of("=: \t"));
  const auto is_key_character = [](char c) { return c > ' ' && c < '\x7f' && c != '"' && c != '{' && c != ','; };
  if (key.empty() || key.starts_with('-') || !std::ranges::all_of(key, is_key_character)) {
    throw InputError(fmt::format("line {}", line_number), "this is not a setting",
                     "Write a key, a space or '=', and a value on each line, and save the file as UTF-8");
  }
  std::string_view value = trim(line.substr(key.size()));
  if (value.starts_with('=') || value.starts_with(':')) value = trim(value.substr(1));
  return {without_escapes(key, line_number), without_escapes(value, line_number), line_number};
}

}  // namespace

std::vector<Property> parse_properties(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<Property> properties;
  for (int line_number = 0; !text.empty();) {
    std::string line(take_line(text, line_number));
    if (line.empty() || line.front() == '#' || line.front() == '!') continue;
    const int first_line = line_number;
    while (is_continued(line)) {
      line.pop_back();
      line += take_line(text, line_number);
    }
    properties.push_back(split_property(line, first_line));
  }
  return properties;
}

}  // namespace joinsim
