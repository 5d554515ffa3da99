#include "report/characters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cmath>

#include "core/text.h"

namespace joinsim::report {
namespace {

namespace utf = boost::locale::utf;

bool is_control(utf::code_point c) { return c < 0x20 || (c >= 0x7F && c < 0xA0); }

bool steers_display(utf::code_point c) {
  return is_control(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

/// Valid UTF-8, with the characters that `is_unsafe` picks spelt out.
template <typename IsUnsafe>
std::string spelt_out(std::string_view text, IsUnsafe is_unsafe) {
  std::string result;
  for (const char* next = text.data(); next != end_of(text);) {
    const char* start = next;
    const utf::code_point c = utf::utf_traits<char>::decode(next, end_of(text));
    if (c == utf::illegal || c == utf::incomplete) {
      result += "\uFFFD";
      next = start + 1;
    } else if (is_unsafe(c)) {
      result += fmt::format("\\u{:04x}", c);
    } else {
      result.append(start, next);
    }
  }
  return result;
}

/// The length in bytes of the longest start of `text` that fits `width` columns; at least one character.
std::size_t fitting_bytes(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  for (const char* next = text.data(); next != end_of(text);) {
    const char* start = next;
    utf::utf_traits<char>::decode(next, end_of(text));
    used += display_width({start, next});
    if (used > width) return (start == text.data() ? next : start) - text.data();
  }
  return text.size();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line(text);
  std::ranges::replace(line, '\t', ' ');
  std::ranges::replace(line, '\n', ' ');
  return spelt_out(line, steers_display);
}

std::string without_controls(std::string_view text) {
  return spelt_out(text, [](utf::code_point c) { return is_control(c) && c != '\t' && c != '\n' && c != '\r'; });
}

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(printable(line));
  }
  return lines;
}

std::size_t display_width(std::string_view text) {
  // fmt knows which characters are wide, and shows it in how much it pads.
  const std::size_t field = text.size() + 1;
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  do {
    std::size_t end = fitting_bytes(text, width);
    const std::size_t space = text.substr(0, end + 1).rfind(' ');
    if (end < text.size() && space != std::string_view::npos && space > 0) end = space;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', end)));
  } while (!text.empty());
  return lines;
}

std::string shortened(std::string_view text, std::size_t width) {
  const std::string shown = printable(text);
  return display_width(shown) <= width ? shown : shown.substr(0, fitting_bytes(shown, width - 1)) + "…";
}

std::string bar_text(double share, std::size_t width) {
  static constexpr std::array kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long eighths = std::max(std::lround(share * static_cast<double>(width) * 8), share > 0 ? 1L : 0L);
  std::string bar;
  for (long full = 0; full < eighths / 8; ++full) bar += "█";
  return bar + kEighths[eighths % 8];
}

}  // namespace joinsim::report
