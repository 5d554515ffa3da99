#include "plan_text/explain_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "plan_text/formatted.h"
#include "plan_text/printed_node.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

constexpr std::string_view kPhysical = "== Physical Plan ==";

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != kNowhere; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = std::move(result.append(text, done));
}

bool is_rule_of_table(std::string_view line) { return line.size() > 3 && line.find_first_not_of("+-=| ") == kNowhere; }

bool is_branch(std::string_view line) { return line.substr(0, indent_of(line)).ends_with("- "); }

/// The lines from `root` to the last that hangs from it.
std::vector<std::string> tree_from(const std::vector<std::string>& lines, std::size_t root) {
  std::vector<std::string> tree{std::string(trim(lines[root]))};
  for (std::size_t i = root + 1; i < lines.size() && !trim(lines[i]).starts_with("=="); ++i) {
    const bool is_loose = !is_branch(lines[i]);
    const auto next = std::find_if(lines.begin() + static_cast<std::ptrdiff_t>(i), lines.end(),
                                   [](const std::string& line) { return !trim(line).empty(); });
    // A chat may put an empty line after each one.
    if (is_loose && trim(lines[i]).empty() && (next == lines.end() || !is_branch(*next))) break;
    if (!is_loose) tree.push_back(lines[i]);
  }
  return tree;
}

/// After AQE, each adaptive plan prints "== Final Plan ==" and then "== Initial Plan ==". This keeps the second.
std::vector<std::string> before_aqe(const std::vector<std::string>& tree) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const auto title = [&](std::size_t place) { return std::string_view(tree[place]).substr(indent_of(tree[place])); };
    if (!title(i).starts_with("== ")) {
      kept.push_back(tree[i]);
      continue;
    }
    std::size_t end = i + 1;
    while (end < tree.size() && indent_of(tree[end]) >= indent_of(tree[i]) &&
           !(indent_of(tree[end]) == indent_of(tree[i]) && title(end).starts_with("== ")))
      ++end;
    if (title(i) != "== Initial Plan ==" && end < tree.size() && title(end) == "== Initial Plan ==") i = end - 1;
  }
  return kept;
}

/// Under each of those titles the root has no branch, so it is given one.
void add_branches_under_titles(std::vector<std::string>& lines) {
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::size_t indent = indent_of(lines[i]);
    if (lines[i - 1].ends_with(" Plan ==") && is_branch(lines[i - 1]) && !is_branch(lines[i]) && indent >= 3)
      lines[i].replace(indent - 3, 3, "+- ");
  }
}

bool is_operator(std::string_view line) {
  const std::size_t start = std::min(line.size(), line.find_first_not_of("*()0123456789 !"));
  return start < line.size() && std::isupper(static_cast<unsigned char>(line[start])) != 0;
}

/// As a terminal's log has them.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find("\x1b[")) != kNowhere;) {
    plain += text.substr(0, at);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;", at + 2), text.size() - 1) + 1);
  }
  return plain.append(text);
}

}  // namespace

std::vector<std::string> unframed_lines(std::string_view pasted) {
  std::string text = without_colours(without_byte_order_mark(pasted));
  replace_all(text, "\xC2\xA0", " ");
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  // show() and collect() print the whole plan as one cell.
  if (text.find("==\\n") != kNowhere) replace_all(text, "\\n", "\n");
  std::vector<std::string> lines;
  for (std::string_view line : lines_in(text)) {
    while (line.starts_with("> ") || line == ">") line.remove_prefix(std::min<std::size_t>(2, line.size()));
    if (is_rule_of_table(trim(line)) || trim(line).starts_with("```")) continue;
    if (trim(line).starts_with('|')) line.remove_prefix(line.find('|') + 1);
    if (trim(line).ends_with('|')) line = line.substr(0, line.rfind('|'));
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  return lines;
}

bool looks_like_plan(std::string_view text) {
  const std::string_view start = trim(without_byte_order_mark(text));
  if (start.starts_with('{') || start.starts_with("//") || start.starts_with("/*")) return false;
  return text.find(" Plan ==") != kNowhere || (text.find("+- ") != kNowhere && !mentions_in(text).empty());
}

std::string physical_tree(std::string_view text) {
  std::vector<std::string> lines = unframed_lines(text);
  const auto has = [](std::string_view part) {
    return [part](const std::string& line) { return line.find(part) != kNowhere; };
  };
  auto title = std::ranges::find_if(lines, has(kPhysical));
  if (title == lines.end() && std::ranges::any_of(lines, has("Logical Plan ==")))
    throw InputError("plan", "it holds no physical plan", "Paste all that EXPLAIN printed, down to its last line");
  if (title != lines.end() && std::any_of(title + 1, lines.end(), has(kPhysical)))
    throw InputError("plan", "it holds several physical plans", "Give one at a time");
  if (title != lines.end()) lines.erase(lines.begin(), title + 1);
  add_branches_under_titles(lines);
  // With no title, words may stand above the tree.
  auto root = std::ranges::find_if(lines, is_branch);
  while (root != lines.begin() && (root == lines.end() || is_branch(*root) || trim(*root).empty())) --root;
  if (std::ranges::none_of(lines, is_branch)) root = std::ranges::find_if(lines, is_operator);
  if (root == lines.end() || !is_operator(*root))
    throw InputError("plan", "it holds no operator, or has lost its line breaks", "Give all that df.explain() printed");
  const auto place = static_cast<std::size_t>(root - lines.begin());
  const auto trees_from = [&](std::size_t from) { return before_aqe(tree_from(lines, from)); };
  return joined(is_formatted(*root) ? unformatted(lines, place, trees_from) : trees_from(place), "\n");
}

}  // namespace joinsim::plan_text
