#include "eventlog/plan_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "plan_text/constants.h"
#include "plan_text/source_name.h"

namespace joinsim::eventlog {
namespace {

using plan_text::kNowhere;

std::string plain_word(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return !is_word_character(c); }, '_');
  return name;
}

/// The first list that names a column.
std::string_view output_list(std::string_view text) {
  text = text.substr(0, text.find(" Batched: "));
  const std::size_t open = text.rfind('[', text.find('#'));
  return open == kNowhere || text.find('#') == kNowhere ? "" : plan_text::enclosed(text.substr(open), "[");
}

std::string leaf_line(const LoggedNode& leaf, plan_text::SourceNames& names) {
  if (leaf.name == "Range") return leaf.text;
  if (leaf.name == "EmptyRelation") return leaf.name;
  if (leaf.text.find("OneRowRelation") != kNowhere) return "Scan OneRowRelation[]";
  const std::string name = plain_word(source_name(leaf));
  const std::string_view list = output_list(leaf.text);
  if (leaf.is({"InMemoryTableScan", "LocalTableScan"}))
    return fmt::format("{} {}[{}]", leaf.name, leaf.text.find("<empty>") == kNowhere ? "" : "<empty>, ", list);
  std::string format = plan_text::file_format("Scan " + std::string(leaf.detail("Format")));
  if (format.empty()) format = plan_text::file_format(leaf.text);
  if (format.empty())
    return fmt::format("Scan {}[{}]", name == "rdd" ? "ExistingRDD" : name == "jdbc" ? "JDBCRelation" : name, list);
  std::string line =
      fmt::format("FileScan {} {}[{}] Batched: true", format, plain_word(names.name_of(located_line(leaf))), list);
  const auto add = [&](std::string_view key, std::string_view value) {
    line += value.empty() || value == "[]" ? "" : fmt::format(", {}: {}", key, value);
  };
  add("PartitionFilters", leaf.detail("PartitionFilters"));
  if (!leaf.detail("Bucketed").starts_with("false")) add("SelectedBucketsCount", leaf.detail("SelectedBucketsCount"));
  const std::string own_schema = joined(plan_text::read_schema(leaf.text), ",", [](const StructField& field) {
    return field.name + ":" + to_string(field.type);
  });
  add("ReadSchema", !leaf.detail("ReadSchema").empty() ? std::string(leaf.detail("ReadSchema"))
                    : own_schema.empty()               ? ""
                                                       : "struct<" + own_schema + ">");
  return line;
}

/// Of an operator that is not understood, only the name is safe to keep.
std::string operator_line(const LoggedNode& node) {
  const std::size_t arguments = std::min(node.text.find_first_of(" (["), node.text.size());
  if (node.is_join() || node.is({"Filter", "Project", "Expand", "Generate", "BatchEvalPython", "ArrowEvalPython",
                                 "Coalesce", "Sort", "TakeOrderedAndProject", "GlobalLimit", "CollectLimit", "Window",
                                 "WindowGroupLimit", "HashAggregate", "SerializeFromObject"}))
    return node.name + node.text.substr(arguments);
  if (node.text.find("NoopWrite") != kNowhere) return node.name + " NoopWrite";
  if (node.name != "Execute") return plain_word(node.name);
  const plan_text::Texts words = plan_text::split_outside(node.text, " ");
  std::string line = "Execute " + plain_word(std::string(words.size() > 1 ? words[1] : ""));
  for (const char* format : {", ORC,", ", CSV,", ", JSON,"}) line += node.text.find(format) == kNowhere ? "" : format;
  return line;
}

class LineWriter {
 public:
  explicit LineWriter(const QueryRun& run) : run_(run) {}

  PlanLines write() {
    add(run_.plan(), "", "");
    return {plan_text::with_constants_hidden(joined(lines_, "\n")), std::move(nodes_)};
  }

 private:
  void add(const LoggedNode& node, const std::string& branch, const std::string& below) {
    const bool passes = (node.is_plumbing() || node.name == "ReusedSubquery") && !node.children.empty();
    if (passes) return add(node.children.front(), branch, below);
    std::vector<const LoggedNode*> children;
    for (const LoggedNode& child : node.children) children.push_back(&child);
    std::stable_partition(children.begin(), children.end(),
                          [](const LoggedNode* child) { return child->is_subquery(); });
    std::string line = line_of(node, children);
    std::ranges::replace_if(
        line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    lines_.push_back(branch + line);
    nodes_.push_back(&node);
    for (const LoggedNode* child : children) {
      const bool is_last = child == children.back();
      add(*child, below + (is_last ? "+- " : ":- "), below + (is_last ? "   " : ":  "));
    }
  }

  /// It leaves in `children` those that are still to be written.
  std::string line_of(const LoggedNode& node, std::vector<const LoggedNode*>& children) {
    if (node.is_subquery()) {
      const bool is_pruning = node.text.find("dynamicpruning#") != kNowhere;
      const bool is_new = subqueries_.insert(node.text).second;
      if (is_pruning || !is_new) children.clear();
      const plan_text::Texts parts = plan_text::arguments_of(node.text);
      if (is_pruning)
        return fmt::format("SubqueryBroadcast {}, [0], {}", parts.empty() ? "" : parts[0],
                           parts.size() < 3                   ? "[]"
                           : node.name == "SubqueryBroadcast" ? parts[2]
                                                              : parts.back());
      return (is_new ? "" : "ReusedSubquery ") + node.text;
    }
    if (node.name == "ReusedExchange" && !children.empty()) {
      std::string line = fmt::format("ReusedExchange [{}], [plan_id={}]",
                                     output_list(node.text.substr(0, node.text.find("], ") + 1)), id_of(*children[0]));
      if (written_.contains(id_of(*children[0]))) children.clear();
      return line;
    }
    if (node.is_shuffle() || node.is_broadcast()) {
      if (!written_.insert(id_of(node)).second)
        return children.clear(), fmt::format("ReusedExchange [], [plan_id={}]", id_of(node));
      plan_text::Texts parts = node.is_shuffle() ? plan_text::arguments_of(node.text) : plan_text::Texts();
      std::erase_if(parts, [](std::string_view part) { return part.starts_with('['); });
      return fmt::format("{} {}{}[plan_id={}]", node.name, fmt::join(parts, ", "), parts.empty() ? "" : ", ",
                         id_of(node));
    }
    if (node.name == "EmptyRelation" || (node.name == "InMemoryTableScan" && !fills_cache(node))) children.clear();
    return node.inputs().empty() || node.is({"EmptyRelation", "InMemoryTableScan"}) ? leaf_line(node, names_)
                                                                                    : operator_line(node);
  }

  /// Copies of one exchange share their accumulators.
  int id_of(const LoggedNode& exchange) {
    const std::string key = exchange.metrics.empty() ? fmt::format("{}", fmt::ptr(&exchange))
                                                     : std::to_string(exchange.metrics.front().second);
    return ids_.try_emplace(key, static_cast<int>(ids_.size()) + 1).first->second;
  }

  [[nodiscard]] bool fills_cache(const LoggedNode& scan) const {
    bool fills = false;
    for_each_logged(scan, [&](const LoggedNode& part) {
      fills = fills || (&part != &scan && (part.is_join() || part.is_shuffle() || !part.detail("Format").empty()) &&
                        run_.has_run(part));
    });
    return fills;
  }

  const QueryRun& run_;
  std::vector<std::string> lines_;
  std::vector<const LoggedNode*> nodes_;
  std::map<std::string, int> ids_;
  std::set<int> written_;
  plan_text::SourceNames names_;
  std::set<std::string> subqueries_;
};

}  // namespace

PlanLines plan_lines(const QueryRun& run) { return LineWriter(run).write(); }

}  // namespace joinsim::eventlog
