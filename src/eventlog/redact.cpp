#include "eventlog/redact.h"

#include <algorithm>

#include "core/text.h"

namespace joinsim::eventlog {

std::string redacted(std::string_view text) {
  constexpr std::size_t kLongest = 240;
  text = trim(text);
  const std::string start = lower(text.substr(0, kLongest));
  std::size_t end = std::min(start.size(), start.find("\n\tat "));
  const std::size_t whole = end < start.size() ? end : text.size();
  for (const std::string_view sign :
       {"://", "jdbc:", "passw", "pwd", "secret", "token", "credential", "key=", "key'", "key\"", "accesskey",
        "access.key", "access_key", "api_key", "apikey", "bearer", "sig=", "identified by"}) {
    if (const std::size_t at = start.find(sign); at != std::string::npos) end = std::min(end, at + sign.size());
  }
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  std::string line(text.substr(0, end));
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return end < whole ? line + "..." : line;
}

}  // namespace joinsim::eventlog
