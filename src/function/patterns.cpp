#include <fmt/format.h>

#include <cctype>

#include "core/text.h"
#include "function/entries.h"
#include "function/faults.h"
#include "function/maps.h"
#include "function/regex.h"
#include "function/utf8.h"

// Functions of regular expressions.
namespace joinsim::entries {
namespace {

/// What `describe` says of the first match, or of each.
template <typename Describe>
std::vector<Value> matches_of(const Invocation& call, bool only_first, Describe describe) {
  const Regex regex = Regex::compiled(call.text(1));
  std::vector<Value> found;
  regex.find_each(call.text(0), [&](const Regex::Match& match) {
    found.push_back(describe(regex, match));
    return !only_first;
  });
  return found;
}

Value first_or(std::vector<Value> found, Value otherwise) { return std::move(found.empty() ? otherwise : found[0]); }

std::vector<Value> groups_of(const Invocation& call, std::int64_t number, bool only_first) {
  std::size_t total = 0;
  return matches_of(call, only_first, [&](const Regex& regex, const Regex::Match& match) {
    if (number < 0 || number > regex.group_count())
      fail_evaluation("INVALID_PARAMETER_VALUE", fmt::format("{} has no group {}", quote_string(call.text(1)), number));
    check_value_size(total += match.group(number).size());
    return std::string(match.group(number));
  });
}

Value first_match_position(const Invocation& call) {
  const auto position = [](const Regex&, const Regex::Match& match) {
    std::int64_t units = 1;  // Java counts UTF-16's.
    for (const auto character : utf8::characters(match.text.substr(0, match.begin())))
      units += character.size() == 4 ? 2 : 1;
    return units;
  };
  return first_or(matches_of(call, true, position), std::int64_t{0});
}

Value first_match_or_null(const Invocation& call) {
  Value text = first_or(groups_of(call, 0, true), "");
  return text == Value("") ? Value() : text;
}

/// Takes what follows a dollar sign: `{name}`, or as many digits as name a group. Negative if there is no such group.
int take_group_number(std::string_view& text, const Regex& regex) {
  if (const std::size_t end = text.find('}'); text.starts_with('{') && end != std::string_view::npos)
    return regex.group_number(std::string(std::exchange(text, text.substr(end + 1)).substr(1, end - 1)));
  int number = -1;
  for (; !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0; text.remove_prefix(1)) {
    const int longer = std::max(number, 0) * 10 + (text[0] - '0');
    if (longer > regex.group_count()) break;
    number = longer;
  }
  return number;
}

void append_replacement(std::string& result, std::string_view replacement, const Regex& regex,
                        const Regex::Match& match) {
  const auto fail = [&] {
    fail_evaluation("INVALID_REGEXP_REPLACE", quote_string(replacement) + " is not a valid replacement");
  };
  for (std::string_view rest = replacement; !rest.empty(); check_value_size(result.size())) {
    const char c = std::exchange(rest, rest.substr(1))[0];
    if (c == '$') {
      const int number = take_group_number(rest, regex);
      if (number < 0) fail();
      result += match.group(number);
    } else if (c == '\\') {
      if (rest.empty()) fail();
      result += std::exchange(rest, rest.substr(1))[0];
    } else {
      result += c;
    }
  }
}

Value with_matches_replaced(const Invocation& call) {
  const std::int64_t skipped = whole_or(call, 3, 1) - 1;
  if (skipped < 0) fail_evaluation("DATATYPE_MISMATCH", "regexp_replace() counts from 1");
  const std::size_t start = utf8::offset(call.text(0), skipped);
  const std::string_view text = std::string_view(call.text(0)).substr(start);
  if (skipped > 0 && text.empty()) return call[0];
  const Regex regex = Regex::compiled(call.text(1));
  std::string result = call.text(0).substr(0, start);
  if (!utf8::is_ascii(result) && result.find_first_of("\xF0\xF1\xF2\xF3\xF4") != std::string::npos)
    throw Unmatched("a position after a character that Java keeps as two");
  std::size_t copied = 0;
  regex.find_each(text, [&](const Regex::Match& match) {
    result += text.substr(copied, match.begin() - copied);
    append_replacement(result, call.text(2), regex, match);
    copied = match.end();
    return true;
  });
  return result.append(text.substr(copied));
}

/// At most `limit` pieces, if that is positive.
std::vector<Value> split_at_matches(std::string_view text, const std::string& pattern, std::int64_t limit) {
  std::vector<Value> pieces;
  const auto has_room = [&] { return limit <= 0 || std::ssize(pieces) + 1 < limit; };
  std::size_t start = 0;
  if (pattern.empty()) {
    for (std::size_t size = 0; has_room() && start + (size = utf8::front(text.substr(start)).size()) < text.size();
         start += size)
      pieces.emplace_back(std::string(text.substr(start, size)));
  } else {
    Regex::compiled(pattern).find_each(text, [&](const Regex::Match& match) {
      if (!has_room()) return false;
      if (match.end() > 0) pieces.emplace_back(std::string(text.substr(start, match.begin() - start)));
      start = match.end();
      return true;
    });
  }
  pieces.emplace_back(std::string(text.substr(start)));
  return pieces;
}

Value text_as_map(const Invocation& call) {
  std::vector<Value> items;
  for (const Value& pair : split_at_matches(call.text(0), std::string(text_or(call, 1, ",")), -1)) {
    std::vector<Value> halves = split_at_matches(std::get<std::string>(pair), std::string(text_or(call, 2, ":")), 2);
    halves.resize(2);
    items.insert(items.end(), halves.begin(), halves.end());
  }
  return checked_map(std::move(items), call.result);
}

constexpr Function runs_regex(std::string_view names, std::string_view signature, Evaluate evaluate) {
  return scalar(names, signature, evaluate).costs(Effort::Pattern);
}

constexpr std::array kPatternEntries{
    runs_regex("rlike regexp regexp_like", "string, string -> boolean",
               [](const Invocation& call) { return truth(!groups_of(call, 0, true).empty()); }),
    runs_regex("regexp_count", "string, string -> int",
               [](const Invocation& call) -> Value { return count_of(groups_of(call, 0, false)); })
        .hides_null_rule(),
    runs_regex("regexp_extract", "string, string, int? -> string",
               [](const Invocation& call) { return first_or(groups_of(call, whole_or(call, 2, 1), true), ""); }),
    runs_regex("regexp_extract_all", "string, string, int? -> array<string>",
               [](const Invocation& call) -> Value { return Nested(groups_of(call, whole_or(call, 2, 1), false)); }),
    runs_regex("regexp_instr", "string, string, int? -> int", first_match_position),
    runs_regex("regexp_substr", "string, string -> string", first_match_or_null).hides_null_rule(),
    runs_regex("regexp_replace", "string, string, string, int? -> string", with_matches_replaced),
    runs_regex("split", "string, string, int? -> array<string>",
               [](const Invocation& call) -> Value {
                 return Nested(split_at_matches(call.text(0), call.text(1), whole_or(call, 2, -1)));
               }),
    runs_regex("str_to_map", "string, string?, string? -> map<string,string>", text_as_map),
};

}  // namespace

std::span<const Function> patterns() { return kPatternEntries; }

}  // namespace joinsim::entries
