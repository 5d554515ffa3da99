#include "eventlog/redact.h"

#include <algorithm>
#include <cctype>

#include "conf/keys.h"
#include "core/text.h"
#include "plan_text/source_name.h"

namespace joinsim::eventlog {
namespace {

constexpr std::string_view kGap = "...";
constexpr std::size_t kLongestExcerpt = 240;

/// The words of the messages with which queries fail, each between spaces.
constexpr std::string_view kSparkWords =
    " a aborted accessing acquire after all allocate allowed already an analysis and are argument array as at attempt "
    "be"
    " because been being bigger block bounds broadcast broadcasts buffer build but by byte bytes call calling can "
    "can't cancelled"
    " cannot cast caused closed code column connect connection container could data denied device direct directory"
    " disable disk divide division does down driver due during either enough error exceeded exceeding exceeds"
    " exception execute executor exist exists exit exited failed failure fetch file for found from function futures gb"
    " gc gib got has hash have heap heartbeat hint host if in increase index input invalid is it its java job join kb"
    " kib killed large larger last left length limit limits location long lost malformed mb memory mib missing more"
    " most ms no node nodes not null number occurred of on one or out output overflow overhead partition path peer"
    " permission physical python query read reading reason recent refused relation remote remove reset resolve result"
    " results rows running seconds secs serialized set setting shuffle shut size space spark stage status string such"
    " table target task tasks tb than that the this tib tid time timed timeout times to too total traceback type unable"
    " unknown unrelated used value via was while with workaround worker write writing yarn you zero ";

bool is_word_byte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

/// One line, up to a stack trace or a sign of a secret.
std::string excerpt_of(std::string_view text) {
  text = trim(text);
  const std::string start = lower(text.substr(0, kLongestExcerpt));
  std::size_t end = std::min(start.size(), start.find("\n\tat "));
  const std::size_t whole = end < start.size() ? end : text.size();
  for (const std::string_view sign : {"://",        "jdbc:",   "passw",    "pwd",    "secret",    "token",
                                      "credential", "key=",    "key'",     "key\"",  "accesskey", "access.key",
                                      "access_key", "api_key", "apikey",   "bearer", "sig=",      "identified by",
                                      "user=",      "user:",   "username", "host=",  "owner="}) {
    if (const std::size_t at = start.find(sign); at != std::string::npos) end = std::min(end, at + sign.size());
  }
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  std::string line(text.substr(0, end));
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return end < whole ? line.append(kGap) : line;
}

/// With a gap inside each pair of quotes, unless it holds a setting's key.
std::string without_quoted_values(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char quote = text[at];
    result += quote;
    // As in "can't" and "Monday's".
    const bool is_apostrophe = quote == '\'' && at > 1 && is_word_byte(text[at - 1]) && is_word_byte(text[at - 2]) &&
                               (text.substr(at + 1, 2) == "t " || text.substr(at + 1, 2) == "s ");
    if ((quote != '\'' && quote != '"') || is_apostrophe) continue;
    std::size_t end = at + 1;
    while (end < text.size() && text[end] != quote) end += text[end] == '\\' ? 2 : 1;
    const std::string_view value = text.substr(at + 1, end - at - 1);
    result += value.empty() || is_declared_key(value) ? value : kGap;
    if (end < text.size()) result += quote;
    at = end;
  }
  return result;
}

/// `text` with each word changed. Words lie between spaces, brackets, quotes and commas.
template <typename Change>
std::string with_words_changed(std::string_view text, Change change) {
  constexpr std::string_view kBreaks = " ()[]{}\"`,;";
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::min(text.size(), text.find_first_of(kBreaks));
    if (length > 0) result += change(text.substr(0, length));
    if (length < text.size()) result += text[length];
    text.remove_prefix(std::min(text.size(), length + 1));
  }
  return result;
}

bool is_address(std::string_view word) {
  const bool is_numbered =
      std::ranges::count(word, '.') == 3 && word.find_first_not_of("0123456789.:") == word.npos && word != kGap;
  return is_numbered || word.find('@') != std::string_view::npos;
}

std::string_view without_folders(std::string_view word) {
  constexpr std::string_view kSlashes = "/\\";
  const std::size_t first = word.find_first_of(kSlashes);
  if (first == std::string_view::npos || word.size() == 1 || word.find("://") != std::string_view::npos) return word;
  const bool is_rooted = first == 0 || std::string_view(":=~.").find(word[first - 1]) != std::string_view::npos;
  if (!is_rooted && first == word.find_last_of(kSlashes)) return word;  // "a/b" is more often a name or a division.
  if (word == "/*" || word == "/*+") return word;
  const std::size_t last = word.find_last_of(kSlashes);
  const std::string_view folder = word.substr(0, last);
  const bool is_home = plan_text::holds_homes(folder.substr(folder.find_last_of(kSlashes) + 1));
  return is_home || last + 1 == word.size() ? kGap : word.substr(last + 1);
}

/// "java.lang.OutOfMemoryError" or "KeyError".
bool is_exception_class(std::string_view word) {
  return (word.ends_with("Exception") || word.ends_with("Error") || word.ends_with("Failure")) &&
         std::ranges::all_of(word, [](char c) { return is_word_byte(c) || c == '.' || c == '$'; });
}

bool is_figure(std::string_view word) {
  return std::ranges::count(word, '.') <= 1 && word.find_first_not_of("-0123456789.") == std::string_view::npos;
}

/// Spark starts a message with its class, as in "[CAST_INVALID_INPUT] The value".
bool is_error_class(std::string_view word, std::string_view text) {
  const std::size_t at = word.data() - text.data();
  const bool starts_message = text.substr(0, at) == "[" || text.substr(0, at).ends_with(": [");
  return starts_message && text.substr(at + word.size()).starts_with("] ") &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_.") == std::string_view::npos;
}

/// "... ... ..." as "...".
std::string with_gaps_joined(std::string text) {
  const std::string two = std::string(kGap) + ' ' + std::string(kGap);
  for (std::size_t at = 0; (at = text.find(two, at)) != std::string::npos;) text.erase(at, kGap.size() + 1);
  return text;
}

}  // namespace

std::string redacted(std::string_view text) {
  return with_words_changed(without_quoted_values(excerpt_of(text)), [](std::string_view word) {
    word = without_folders(word);
    return is_address(word) ? kGap : word;
  });
}

std::string redacted_error(std::string_view text) {
  const std::string line = without_quoted_values(excerpt_of(text));
  bool follows_spark = true;
  return with_gaps_joined(with_words_changed(line, [&](std::string_view word) {
    const std::string_view bare = word.substr(0, word.find_last_not_of(".:!?") + 1);
    follows_spark = word == "'...'" || (is_figure(bare) && follows_spark) || is_exception_class(bare) ||
                    is_declared_key(bare) || is_error_class(word, line) ||
                    kSparkWords.find(' ' + lower(bare) + ' ') != std::string_view::npos;
    return follows_spark ? word : kGap;
  }));
}

}  // namespace joinsim::eventlog
