#include "plan_text/printed_node.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

struct Line {
  std::string_view text;
  int number = 0;
  std::vector<std::size_t> children;
};

/// Without the marks of code generation and of a node that lacks inputs: "*(3) ", "!".
std::string_view without_marks(std::string_view text) {
  if (text.starts_with("*(")) text.remove_prefix(std::min(text.size(), text.find(')') + 1));
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("*!'^ ")));
  return trim(text.substr(0, text.rfind(", Statistics(sizeInBytes=")));
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  std::vector<std::pair<std::size_t, std::size_t>> open;  // each ancestor's indent and place
  int number = -1;
  for (const std::string_view line : lines_in(text)) {
    ++number;
    const std::size_t indent = indent_of(line);
    const std::string_view own = without_marks(line.substr(indent));
    // A line with no branch is the rest of a constant that holds a line break.
    if (own.empty() || (!lines.empty() && !line.substr(0, indent).ends_with("- "))) continue;
    while (open.size() > 1 && open.back().first >= indent) open.pop_back();
    if (!open.empty()) lines[open.back().second].children.push_back(lines.size());
    open.emplace_back(indent, lines.size());
    lines.push_back({own, number});
  }
  return lines;
}

class TreeBuilder {
 public:
  explicit TreeBuilder(std::vector<Line> lines) : lines_(std::move(lines)) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (!lines_[i].text.starts_with("Reused") && !lines_[i].children.empty())
        originals_.try_emplace(plan_id_of(lines_[i].text), i);
    }
    originals_.erase("");
  }

  PrintedNode build(std::size_t place, int depth) {
    if (++nodes_ > kMostOperators || depth > kDeepestPlan) {
      throw InputError("plan",
                       fmt::format("a plan may have at most {} operators, {} deep", kMostOperators, kDeepestPlan));
    }
    const Line& line = lines_[place];
    PrintedNode node{operator_name(line.text), std::string(line.text), line.number};
    if (node.name.starts_with("Reused") && line.children.empty()) {
      if (const auto original = originals_.find(plan_id_of(line.text)); original != originals_.end())
        node.inputs.push_back(build(original->second, depth + 1));
    }
    // What stands beneath these is a logical plan, or the plan that filled a cache.
    if (node.name == "EmptyRelation" || node.name == "InMemoryRelation") return node;
    for (const std::size_t child : line.children) {
      PrintedNode built = build(child, depth + 1);
      if (built.name == "InMemoryRelation") continue;
      (is_subquery(built.name) && !is_subquery(node.name) ? node.subqueries : node.inputs).push_back(std::move(built));
    }
    return node;
  }

 private:
  std::vector<Line> lines_;
  std::map<std::string_view, std::size_t> originals_;  // by plan id
  int nodes_ = 0;
};

}  // namespace

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" :+-"), line.size()); }

PrintedNode parse_tree(std::string_view text) {
  std::vector<Line> lines = lines_of(text);
  if (lines.empty()) throw InputError("plan", "it holds no operator", "Give all that df.explain() printed");
  return TreeBuilder(std::move(lines)).build(0, 0);
}

}  // namespace joinsim::plan_text
