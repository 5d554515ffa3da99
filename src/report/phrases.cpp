#include "report/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "plan/shape.h"

namespace joinsim::report {

std::string counted(double count, std::string_view noun) {
  const std::string number = format_count(count);
  return fmt::format("{} {}{}", number, noun, number == "1" ? "" : "s");
}

std::string sentence(std::string text) {
  if (!text.empty() && text.back() != '.' && text.back() != '?') text += '.';
  return text;
}

std::string times(double ratio) { return ratio < 9.95 ? fmt::format("{:.1f}x", ratio) : format_count(ratio) + "x"; }

std::string size_or_blank(Bytes bytes) { return bytes.value >= 1 ? format_size(bytes) : ""; }

std::string cost_or_blank(const std::optional<double>& cost) {
  return cost ? fmt::format("{:.{}f}", *cost, *cost < 0.1 ? 4 : 2) : "";
}

std::string outcome_words(sim::Outcome outcome) {
  static constexpr std::array kWords{"success",
                                     "driver out of memory",
                                     "executor out of memory",
                                     "broadcast timeout",
                                     "broadcast too large",
                                     "result too large for the driver",
                                     "container killed",
                                     "disk full"};
  return kWords[static_cast<std::size_t>(outcome)];
}

std::string outcome_words(const std::string& name) {
  for (int i = 0; i <= static_cast<int>(sim::Outcome::DiskFull); ++i) {
    if (to_string(static_cast<sim::Outcome>(i)) == name) return outcome_words(static_cast<sim::Outcome>(i));
  }
  return name;
}

Cell time_cell(sim::Outcome outcome, Seconds seconds, Tone tone) {
  return outcome == sim::Outcome::Ok ? Cell(format_duration(seconds), tone) : Cell("fails", Tone::Bad);
}

std::string joins_in(const NodePtr& plan) { return plan ? to_string(shape_of(plan)) : ""; }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-=/:,%+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace joinsim::report
