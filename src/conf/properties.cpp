#include "conf/properties.h"

#include <fmt/format.h>

#include <algorithm>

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

std::string without_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) {
      const auto control = std::string_view("tnr").find(text[++i]);
      plain += control == std::string_view::npos ? text[i] : "\t\n\r"[control];
    } else {
      plain += text[i];
    }
  }
  return plain;
}

std::pair<std::string, std::string> split_property(std::string_view line, int line_number) {
  const std::string_view key = line.substr(0, line.find_first_of("=: \t"));
  const auto is_key_character = [](char c) { return c > ' ' && c < '\x7f' && c != '"' && c != '{' && c != ','; };
  if (key.empty() || key.starts_with('-') || !std::ranges::all_of(key, is_key_character)) {
    throw InputError(fmt::format("line {}", line_number), "this is not a setting",
                     "Write a key, a space or '=', and a value on each line, and save the file as UTF-8");
  }
  std::string_view value = trim(line.substr(key.size()));
  if (value.starts_with('=') || value.starts_with(':')) value = trim(value.substr(1));
  return {std::string(key), without_escapes(value)};
}

}  // namespace

std::vector<std::pair<std::string, std::string>> parse_properties(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::pair<std::string, std::string>> properties;
  for (int line_number = 0; !text.empty();) {
    std::string line(take_line(text, line_number));
    if (line.empty() || line.front() == '#' || line.front() == '!') continue;
    while (is_continued(line)) {
      line.pop_back();
      line += take_line(text, line_number);
    }
    properties.push_back(split_property(line, line_number));
  }
  return properties;
}

}  // namespace joinsim
