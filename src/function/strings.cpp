#include "function/entries.h"

// Functions of text.
namespace joinsim::entries {
namespace {

bool matches_like(std::string_view text, std::string_view pattern) {
  const auto next_character = [&](std::size_t at) {
    for (++at; at < text.size() && (text[at] & 0xC0) == 0x80;) ++at;
    return at;
  };
  std::size_t at = 0, next = 0, retry_at = 0, retry_next = std::string_view::npos;
  while (at < text.size()) {
    const char wanted = next < pattern.size() ? pattern[next] : '\0';
    const std::size_t plain = wanted == '\\' && next + 1 < pattern.size() ? next + 1 : next;
    if (wanted == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (wanted == '_') {
      at = next_character(at);
      ++next;
    } else if (plain < pattern.size() && pattern[plain] == text[at]) {
      ++at;
      next = plain + 1;
    } else if (retry_next != std::string_view::npos) {
      at = retry_at = next_character(retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == std::string_view::npos;
}

Value concatenated(const Invocation& call) {
  std::string text;
  for (std::size_t i = 0; i < call.size(); ++i) text += call.text(i);
  return text;
}

constexpr std::array kStringEntries{
    scalar("like", "string, string -> boolean",
           [](const Invocation& call) { return truth(matches_like(call.text(0), call.text(1))); })
        .known_as(Op::Like)
        .infix(),
    scalar("concat ||", "string... -> string", concatenated)
        .hides_null_rule()
        .one_to_one()
        .costs(Effort::Text)
        .known_as(Op::Concat),
};

}  // namespace

std::span<const Function> strings() { return kStringEntries; }

}  // namespace joinsim::entries
