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
                         (excerpt.empty() ? "" : "\n" + excerpt)),
      spot_(std::make_shared<const Spot>(Spot{place})) {}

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
  const Spot spot{std::string(what_text), static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
                  characters_in(before.substr(line_start)) + 1};
  InputError error(
      fmt::format("{}{}line {}, column {}", what_text, what_text.empty() ? "" : ", ", spot.line, spot.column), problem,
      fix, fmt::format("  {}\n  {}^", line, std::string(characters_in(before.substr(from)), ' ')));
  error.spot_ = std::make_shared<const Spot>(spot);
  return error;
}

InputError InputError::inside(const std::string& outer) const {
  const bool is_placed = !spot_->place.empty() || spot_->line > 0;
  return {outer + ": " + what(), is_placed ? spot_ : std::make_shared<const Spot>(Spot{outer})};
}

}  // namespace joinsim
