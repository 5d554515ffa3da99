#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/utf8.h"

// Functions that look for one text in another.
namespace joinsim::entries {
namespace {

constexpr auto kNotFound = std::string_view::npos;

/// Spark checks the whole pattern before it looks at the text.
void check_escapes(std::string_view pattern, char escape) {
  for (std::size_t at = pattern.find(escape); at != kNotFound; at = pattern.find(escape, at + 2)) {
    if (at + 1 == pattern.size() || (pattern[at + 1] != '%' && pattern[at + 1] != '_' && pattern[at + 1] != escape))
      fail_evaluation("INVALID_FORMAT", "the pattern " + quote_string(pattern) + " escapes what needs no escape");
  }
}

bool matches_like(std::string_view text, std::string_view pattern, std::string_view escapes) {
  if (escapes.size() != 1) throw Unmatched("the escape character " + quote_string(escapes));
  const char escape = escapes[0];
  check_escapes(pattern, escape);
  const auto next_character = [&](std::size_t at) { return at + utf8::front(text.substr(at)).size(); };
  const auto is_wildcard = [&](std::size_t next, char wildcard) {
    return next < pattern.size() && pattern[next] == wildcard && wildcard != escape;
  };
  std::size_t at = 0, next = 0, retry_at = 0, retry_next = kNotFound;
  while (at < text.size()) {
    const std::size_t literal = next < pattern.size() && pattern[next] == escape ? next + 1 : next;
    if (is_wildcard(next, '%')) {
      retry_next = ++next;
      retry_at = at;
    } else if (is_wildcard(next, '_')) {
      at = next_character(at);
      ++next;
    } else if (literal < pattern.size() && pattern[literal] == text[at]) {
      ++at;
      next = literal + 1;
    } else if (retry_next != kNotFound) {
      at = retry_at = next_character(retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  while (is_wildcard(next, '%')) ++next;
  return next == pattern.size();
}

Value is_like(const Invocation& call) {
  return truth(matches_like(call.text(0), call.text(1), text_or(call, 2, "\\")));
}

Value is_like_in_any_case(const Invocation& call) {
  return truth(matches_like(utf8::lower_case(call.text(0)), utf8::lower_case(call.text(1)), text_or(call, 2, "\\")));
}

/// Counts characters from 1, and gives 0 for none.
std::int64_t position_from(std::string_view text, std::string_view part, std::int64_t start) {
  if (start < 1) return 0;
  if (part.empty()) return 1;
  const std::size_t found = text.find(part, utf8::offset(text, start - 1));
  return found == kNotFound ? 0 : utf8::length(text.substr(0, found)) + 1;
}

Value located(const Invocation& call) {
  if (call.size() > 2 && is_null(call[2])) return std::int64_t{0};
  if (is_null(call[0]) || is_null(call[1])) return {};
  return position_from(call.text(1), call.text(0), whole_or(call, 2, 1));
}

std::vector<std::string_view> pieces_between(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; !separator.empty() && (end = text.find(separator)) != kNotFound;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

std::string replaced_in(std::string_view text, std::string_view part, std::string_view replacement) {
  const auto pieces = pieces_between(text, part);
  check_value_size(Int128{std::ssize(pieces)} * replacement.size());
  return joined(pieces, replacement, std::identity());
}

std::string numbered_piece(std::string_view text, std::string_view separator, std::int64_t number) {
  if (number == 0) fail_evaluation("INVALID_INDEX_OF_ZERO", "split_part() counts from 1");
  const auto pieces = pieces_between(text, separator);
  if (std::abs(number) > std::ssize(pieces)) return "";
  return std::string(pieces[number > 0 ? number - 1 : std::ssize(pieces) + number]);
}

/// Unlike the pieces of a split, the separators that this counts may overlap.
std::string up_to_separator(std::string_view text, std::string_view separator, std::int64_t count) {
  if (separator.empty() || count == 0) return "";
  std::size_t at = count > 0 ? text.find(separator) : text.rfind(separator);
  for (std::int64_t seen = 1; seen < std::abs(count) && at != kNotFound; ++seen)
    at = count > 0 ? text.find(separator, at + 1) : at == 0 ? kNotFound : text.rfind(separator, at - 1);
  return std::string(at == kNotFound ? text : count > 0 ? text.substr(0, at) : text.substr(at + separator.size()));
}

std::int64_t position_in_list(std::string_view item, std::string_view list) {
  const auto items = pieces_between(list, ",");
  const auto found = std::ranges::find(items, item);
  return found == items.end() ? 0 : found - items.begin() + 1;
}

Value edits_between(const Invocation& call) {
  const auto from = utf8::characters(call.text(0)), to = utf8::characters(call.text(1));
  check_value_size(Int128{std::ssize(from)} * to.size());
  std::vector<std::int64_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const std::string_view character : from) {
    std::int64_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::int64_t least = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (character == to[i] ? 0 : 1)});
      diagonal = std::exchange(row[i + 1], least);
    }
  }
  return row.back() <= whole_or(call, 2, INT32_MAX) ? row.back() : -1;
}

constexpr std::string_view kTextTest = "string, string -> boolean | binary, binary -> boolean";

constexpr std::array kSearchEntries{
    scalar("like", "string, string, string? -> boolean", is_like).known_as(Op::Like).infix(),
    scalar("ilike", "string, string, string? -> boolean", is_like_in_any_case).costs(Effort::Text),
    scalar("contains", kTextTest,
           [](const Invocation& call) { return truth(call.text(0).find(call.text(1)) != kNotFound); }),
    scalar("startswith", kTextTest,
           [](const Invocation& call) { return truth(call.text(0).starts_with(call.text(1))); }),
    scalar("endswith", kTextTest, [](const Invocation& call) { return truth(call.text(0).ends_with(call.text(1))); }),
    scalar("instr", "string, string -> int",
           [](const Invocation& call) -> Value { return position_from(call.text(0), call.text(1), 1); })
        .costs(Effort::Text),
    scalar("locate position", "string, string, int? -> int", located).sees_nulls().costs(Effort::Text),
    scalar("find_in_set", "string, string -> int", plain<position_in_list>).costs(Effort::Text),
    scalar(
        "replace", "string, string, string? -> string",
        [](const Invocation& call) -> Value { return replaced_in(call.text(0), call.text(1), text_or(call, 2, "")); })
        .costs(Effort::Text),
    scalar("quote", "string -> string",
           [](const Invocation& call) -> Value { return "'" + replaced_in(call.text(0), "'", "\\'") + "'"; })
        .one_to_one()
        .costs(Effort::Pattern),
    scalar("split_part", "string, string, int -> string", plain<numbered_piece>).costs(Effort::Pattern),
    scalar("substring_index", "string, string, int -> string", plain<up_to_separator>).costs(Effort::Text),
    scalar("levenshtein", "string, string, int? -> int", edits_between).costs(Effort::Parse),
};

}  // namespace

std::span<const Function> searches() { return kSearchEntries; }

}  // namespace joinsim::entries
