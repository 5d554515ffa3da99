#include "plan_text/formatted.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "plan_text/printed_node.h"
#include "plan_text/syntax.h"

namespace joinsim::plan_text {
namespace {

/// "2" for "* Filter (2)", and for "ShuffleQueryStage (2), Statistics(...)".
std::string_view number_of(std::string_view line) {
  line = line.substr(0, line.find(", Statistics("));
  const std::size_t open = line.rfind(" (");
  if (open == kNowhere || !line.ends_with(')')) return {};
  const std::string_view digits = line.substr(open + 2, line.size() - open - 3);
  return !digits.empty() && std::ranges::all_of(digits, is_digit) ? digits : std::string_view();
}

struct Details {
  std::string title;                                       // "Scan parquet db.orders"
  std::map<std::string, std::string, std::less<>> fields;  // by "Output", "Left keys", "Condition"

  [[nodiscard]] std::string operator[](std::string_view key) const {
    const auto found = fields.find(key);
    return found == fields.end() ? "" : found->second;
  }
  [[nodiscard]] std::string list(std::string_view key) const {
    return (*this)[key].starts_with('[') ? (*this)[key] : "[]";
  }
};

std::string scan_line(const Details& details) {
  std::string line = fmt::format("{}{} Batched: true", details.title, details.list("Output"));
  for (const char* key : {"Location", "PartitionFilters", "SelectedBucketsCount", "ReadSchema"}) {
    if (!details[key].empty()) line += fmt::format(", {}: {}", key, details[key]);
  }
  return line;
}

/// `named` is as the tree has it: "BroadcastHashJoin Inner BuildRight".
std::string join_line(std::string_view named, const Details& details) {
  const Texts words = split_outside(named, " ");
  std::vector<std::string> parts;
  if (!details["Left keys"].empty()) parts = {details.list("Left keys"), details.list("Right keys")};
  parts.emplace_back(!details["Join type"].empty() ? details["Join type"] : words.size() > 1 ? words[1] : "Inner");
  if (words.back().starts_with("Build")) parts.emplace_back(words.back());
  if (const std::string condition = details["Join condition"]; !condition.empty() && condition != "None")
    parts.push_back(condition);
  return fmt::format("{} {}", words[0], joined(parts, ", "));
}

std::string simple_line(std::string_view named, const Details& details, std::string_view number) {
  const std::string name = operator_name(named), arguments = details["Arguments"];
  if (is_join(name)) return join_line(named, details);
  if (name == "Filter") return "Filter " + details["Condition"];
  if (name == "Project") return "Project " + details.list("Output");
  if (name == "Scan" || name == "BatchScan") return scan_line(details);
  if (name == "InMemoryTableScan" || name == "LocalTableScan")
    return name + " " + (arguments.starts_with("<empty>") ? "<empty>, " : "") + details.list("Output");
  if (name == "HashAggregate") {
    return fmt::format("HashAggregate(keys={}, functions={}, attributes={}, output={})", details.list("Keys"),
                       details.list("Functions"), details.list("Aggregate Attributes"), details.list("Results"));
  }
  if (name == "ReusedExchange") {
    const std::string_view original = enclosed(details.title, "[");
    return fmt::format("ReusedExchange {}, [plan_id={}]", details.list("Output"),
                       original.substr(original.rfind(' ') + 1));
  }
  if (name.ends_with("Exchange")) return fmt::format("{} {}, [plan_id={}]", name, arguments, number);
  const Texts parts = split_outside(arguments);
  if (name == "TakeOrderedAndProject" && parts.size() > 2)
    return fmt::format("{}(limit={}, orderBy={}, output={})", name, parts[0], parts[1], parts[2]);
  return name == "Range" ? arguments : fmt::format("{} {}", name == "Execute" ? named : name, arguments);
}

class Unformatter {
 public:
  Unformatter(const std::vector<std::string>& lines,
              const std::function<std::vector<std::string>(std::size_t)>& tree_from)
      : tree_from_(tree_from) {
    Details* open = nullptr;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = trim(lines[i]);
      const std::size_t close = line.find(") ");
      if (line.starts_with('(') && close != kNowhere && close > 1 &&
          std::ranges::all_of(line.substr(1, close - 1), is_digit)) {
        open = &details_[std::string(line.substr(1, close - 1))];
        open->title = line.substr(close + 2, line.find(" [codegen") - std::min(line.find(" [codegen"), close + 2));
      } else if (line.starts_with("Subquery:")) {
        open = nullptr;
        note_subquery(line, i + 1 < lines.size() && is_formatted(lines[i + 1]) ? i + 1 : 0);
      } else if (const std::size_t colon = line.find(':'); open != nullptr && colon != kNowhere) {
        open->fields.try_emplace(std::string(trim(line.substr(0, std::min(colon, line.find('['))))),
                                 trim(line.substr(colon + 1)));
      }
    }
    if (details_.empty())
      throw InputError("plan", "it has the tree of EXPLAIN FORMATTED, and none of the details that follow it",
                       "Paste all of it");
  }

  void add_tree(std::size_t root, std::size_t indent, std::vector<std::string>& result) {
    const std::vector<std::string> tree = tree_from_(root);
    const std::size_t margin = tree.size() > 1 ? std::max<std::size_t>(indent_of(tree[1]), 3) - 3 : 0;
    for (const std::string& line : tree) {
      const std::string number(number_of(line));
      const std::size_t depth = &line == tree.data() ? indent : indent + std::max(indent_of(line), margin + 3) - margin;
      std::string_view named = std::string_view(line).substr(indent_of(line));
      named = trim(named.substr(0, named.rfind(" (" + number + ")")));
      named.remove_prefix(std::min(named.size(), named.find_first_not_of("*^ ")));
      if (named.empty()) continue;
      result.push_back(branch(depth) + simple_line(named, details_[number], number));
      for (const auto& [text, subquery_root] : std::exchange(subqueries_[number], {})) {
        result.push_back(branch(depth + 6) + text);
        if (subquery_root > 0) add_tree(subquery_root, depth + 9, result);
      }
    }
  }

 private:
  static std::string branch(std::size_t depth) { return depth == 0 ? "" : std::string(depth - 3, ' ') + "+- "; }

  /// "Subquery:1 Hosting operator id = 5 Hosting Expression = Subquery scalar-subquery#7, [id=#91]".
  void note_subquery(std::string_view line, std::size_t root) {
    constexpr std::string_view kHost = "id = ", kExpression = "Expression = ";
    const std::size_t host = line.find(kHost), expression = line.find(kExpression);
    if (host == kNowhere || expression == kNowhere || line.find("dynamicpruning#") != kNowhere) return;
    const std::string_view number = line.substr(host + kHost.size());
    subqueries_[std::string(number.substr(0, number.find(' ')))].emplace_back(
        line.substr(expression + kExpression.size()), root);
  }

  const std::function<std::vector<std::string>(std::size_t)>& tree_from_;
  std::map<std::string, Details> details_;
  std::map<std::string, std::vector<std::pair<std::string, std::size_t>>>
      subqueries_;  // by host: each one's line and root
};

}  // namespace

bool is_formatted(std::string_view line) { return !number_of(line).empty() && line.find('[') == kNowhere; }

std::vector<std::string> unformatted(const std::vector<std::string>& lines, std::size_t root,
                                     const std::function<std::vector<std::string>(std::size_t)>& tree_from) {
  std::vector<std::string> result;
  Unformatter(lines, tree_from).add_tree(root, 0, result);
  return result;
}

}  // namespace joinsim::plan_text
