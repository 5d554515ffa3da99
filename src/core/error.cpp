#include "core/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace joinsim {
namespace {

std::size_t characters_in(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

InputError::InputError(const std::string& place, const std::string& problem, const std::string& fix,
                       const std::string& excerpt)
    : std::runtime_error((place.empty() ? "" : place + ": ") + problem + (fix.empty() ? "" : ". " + fix) +
                         (excerpt.empty() ? "" : "\n" + excerpt)) {}

InputError InputError::at(std::string_view what_text, std::string_view text, std::size_t offset,
                          const std::string& problem, const std::string& fix) {
  constexpr std::size_t kContext = 45;
  offset = std::min(offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::size_t from = std::max(line_start, offset - std::min(offset, kContext));
  const std::size_t to = std::min({text.find_first_of("\r\n", offset), text.size(), offset + kContext});
  std::string line(text.substr(from, to - from));
  std::ranges::replace(line, '\t', ' ');
  return {fmt::format("{}{}line {}, column {}", what_text, what_text.empty() ? "" : ", ",
                      std::ranges::count(before, '\n') + 1, characters_in(before.substr(line_start)) + 1),
          problem, fix, fmt::format("  {}\n  {}^", line, std::string(characters_in(before.substr(from)), ' '))};
}

InputError InputError::inside(const std::string& outer) const { return InputError(outer + ": " + what()); }

}  // namespace joinsim
