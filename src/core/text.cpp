#include "core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace joinsim {
namespace {

/// Edit distance in which swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row[b.size()];
}

bool is_keyword(std::string_view name) {
  static constexpr std::array kKeywords{
      "all",   "and",       "anti",     "as",     "between", "by",      "case",  "cast",   "cross",  "distinct",
      "else",  "end",       "except",   "exists", "false",   "from",    "full",  "group",  "having", "in",
      "inner", "intersect", "interval", "is",     "join",    "lateral", "left",  "like",   "limit",  "natural",
      "not",   "null",      "on",       "or",     "order",   "outer",   "right", "select", "semi",   "then",
      "true",  "union",     "using",    "when",   "where",   "with"};
  return std::ranges::find(kKeywords, lower(name)) != kKeywords.end();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& candidates,
                                        std::size_t most_edits) {
  const std::string wanted = lower(name);
  std::size_t best = std::clamp<std::size_t>(wanted.size() / 3, 1, most_edits) + 1;
  std::optional<std::string> nearest;
  for (const auto& candidate : candidates) {
    if (candidate.size() >= wanted.size() + best || wanted.size() >= candidate.size() + best) continue;
    const std::size_t distance = edit_distance(wanted, lower(candidate));
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates, std::string otherwise) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? "Did you mean '" + *nearest + "'?" : std::move(otherwise);
}

std::string quote_name(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 && std::ranges::all_of(name, plain) &&
      !is_keyword(name)) {
    return std::string(name);
  }
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::string quote_string(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      quoted += fmt::format("\\u{:04X}", static_cast<int>(c));
      continue;
    }
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + "'";
}

}  // namespace joinsim
