#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "function/encodings.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/regex.h"
#include "function/utf8.h"

// Functions of URLs.
namespace joinsim::entries {
namespace {

std::string url_encoded(std::string_view text) {
  utf8::require_valid(text);
  std::string result;
  for (const char c : text) {
    const bool is_safe =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view(".-*_").find(c) != std::string_view::npos;
    result += is_safe ? std::string(1, c) : c == ' ' ? "+" : "%" + hex_digits({&c, 1});
  }
  check_value_size(result.size());
  return result;
}

std::string url_decoded(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      result += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const Value byte = i + 2 < text.size() ? from_hex(text.substr(i + 1, 2)) : Value();
    if (is_null(byte)) fail_evaluation("CANNOT_DECODE_URL", quote_string(text) + " has a stray percent sign");
    result += std::get<std::string>(byte);
    i += 2;
  }
  utf8::require_valid(result);
  return result;
}

/// The groups of the pattern below, in order.
constexpr std::array<std::string_view, 8> kUrlParts{"PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                                    "FILE",     "PATH",      "QUERY",    "REF"};

/// A URL with a host, and nothing that Java would read in a way of its own.
constexpr std::string_view kPlainUrl =
    R"(^([a-zA-Z][a-zA-Z0-9+.-]*)://((?:([\w.~:%-]*)@)?((?:[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*\.)*)"
    R"([a-zA-Z][a-zA-Z0-9]*(?:-+[a-zA-Z0-9]+)*)"
    R"(|(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d))(?::\d{1,5})?))"
    R"((((?:/[^?#\[\]]*)?)(?:\?([^#]*))?)(?:#([^#]*))?$)";

bool has_match(const std::string& pattern, std::string_view text,
               const std::function<void(const Regex::Match&)>& use = {}) {
  bool found = false;
  Regex::compiled(pattern).find_each(text, [&](const Regex::Match& match) {
    if (use) use(match);
    found = true;
    return false;
  });
  return found;
}

Value part_of_url(const Invocation& call) {
  const std::string& url = call.text(0);
  if (has_match(R"([\x00-\x20"<>\\^`{|}\x7f]|%(?![0-9a-fA-F]{2}))", url))
    return fault(call.ansi, "INVALID_URL", quote_string(url) + " is not a URL");
  const std::size_t number = std::ranges::find(kUrlParts, call.text(1)) - kUrlParts.begin() + 1;
  Value part;
  const auto keep = [&](const Regex::Match& match, std::size_t group) {
    part = match.group(group).data() == nullptr ? Value() : std::string(match.group(group));
  };
  const bool is_plain = utf8::is_ascii(url) && has_match(std::string(kPlainUrl), url, [&](const Regex::Match& match) {
                          if (number <= kUrlParts.size()) keep(match, number);
                        });
  if (!is_plain) throw Unmatched("the parts of " + quote_string(url));
  if (call.size() == 2 || is_null(part)) return part;
  const std::string query = std::get<std::string>(std::exchange(part, Value()));
  if (call.text(1) == "QUERY")
    has_match("(&|^)" + call.text(2) + "=([^&]*)", query, [&](const Regex::Match& match) { keep(match, 2); });
  return part;
}

Value part_of_url_or_null(const Invocation& call) { return part_of_url(with_ansi(call, false)); }

constexpr std::array kUrlEntries{
    scalar("url_encode", "string -> string", plain<url_encoded>).one_to_one().costs(Effort::Text),
    scalar("url_decode", "string -> string", plain<url_decoded>).costs(Effort::Text),
    scalar("try_url_decode", "string -> string", or_null<plain<url_decoded>>).costs(Effort::Text),
    scalar("parse_url", "string, string, string? -> string", part_of_url).costs(Effort::Parse),
    scalar("try_parse_url", "string, string, string? -> string", part_of_url_or_null).costs(Effort::Parse),
};

}  // namespace

std::span<const Function> urls() { return kUrlEntries; }

}  // namespace joinsim::entries
