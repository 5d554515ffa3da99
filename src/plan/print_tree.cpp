#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/text.h"
#include "plan/print.h"
#include "plan/subqueries.h"

namespace joinsim {
namespace {

/// A reused exchange shows no children.
const std::vector<NodePtr>& shown_children(const Node& node) {
  static const std::vector<NodePtr> none;
  const auto* stage = node.as<QueryStage>();
  return stage != nullptr && stage->reused ? none : node.children;
}

bool is_generated(const Node& node) {
  if (!node.logical && !node.is<Sort>()) return false;
  return match<bool>(
      node.op, [&](const Sort& sort) { return node.logical || !sort.global; },
      [](const Join& join) {
        if (join.algorithm != JoinAlgorithm::BroadcastNestedLoop) return join.algorithm != JoinAlgorithm::Cartesian;
        return !preserves(join.type, *join.build) && !(is_left_existence(join.type) && join.build == Side::Left);
      },
      [](const Aggregate& aggregate) { return !aggregate.sort_based && !aggregate.holds_objects(); },
      [](const Limit& limit) { return limit.order.empty() && limit.scope != Limit::Scope::Collect; },
      [](const OneOf<Sequence, Filter, Project, Expand, Generate> auto&) { return true; },
      [](const OneOf<Scan, Values, Union, Window, GroupLimit, PythonEval, Coalesce, Write, Opaque, Empty, Hint,
                     Exchange, Broadcast, QueryStage, ShuffleRead, Planned> auto&) { return false; });
}

/// Numbers the runs of operators that Spark compiles into one function (CollapseCodegenStages).
class CodegenStages {
 public:
  explicit CodegenStages(const NodePtr& plan) { number_from(*plan); }
  [[nodiscard]] int of(const Node& node) const { return ids_.contains(&node) ? ids_.at(&node) : 0; }

 private:
  void number_from(const Node& node) {
    std::vector<const Node*> members;
    gather(node, members);
    if (!members.empty()) ++last_;
    for (const Node* member : members) ids_[member] = last_;
  }

  void gather(const Node& node, std::vector<const Node*>& members) {
    const bool generated = is_generated(node);
    if (generated) members.push_back(&node);
    const auto* join = node.as<Join>();
    const bool splits = join != nullptr &&
                        (join->algorithm == JoinAlgorithm::SortMerge || join->algorithm == JoinAlgorithm::ShuffledHash);
    for (const auto& child : shown_children(node)) generated && !splits ? gather(*child, members) : number_from(*child);
  }

  std::map<const Node*, int> ids_;
  int last_ = 0;
};

void draw_tree(const NodePtr& node, const std::string& branch, const std::string& indent,
               const std::function<std::string(const NodePtr&)>& line, std::string& text) {
  const auto& children = shown_children(*node);
  text += branch;
  for (const char letter : line(node)) {
    text += letter;
    if (letter == '\n') text += indent + (children.empty() ? "   " : ":  ");
  }
  text += "\n";
  for (const auto& child : children) {
    const bool last = &child == &children.back();
    draw_tree(child, indent + (last ? "+- " : ":- "), indent + (last ? "   " : ":  "), line, text);
  }
}

/// A subquery's plan hangs beneath the first node that holds it. `drawn` has those that are there already.
std::string tree_with_subqueries(const NodePtr& plan, const std::function<std::string(const NodePtr&)>& suffix,
                                 std::set<NodePtr>& drawn) {
  const CodegenStages stages(plan);
  const auto lines = [&](const NodePtr& node) {
    const int id = stages.of(*node);
    std::string own = (id > 0 ? fmt::format("*({}) ", id) : "") + node_line(*node) + (suffix ? suffix(node) : "");
    for (const Subquery* subquery : subqueries_of(*node)) {
      if (!drawn.insert(subquery->plan).second) continue;
      own += fmt::format("\n+- Subquery {}\n   +- ", subquery->number);
      const std::string inner = tree_with_subqueries(subquery->plan, suffix, drawn);
      for (const char letter : trim(inner)) own += letter == '\n' ? "\n      " : std::string(1, letter);
    }
    return own;
  };
  std::string text;
  draw_tree(plan, "", "", lines, text);
  return text;
}

void number_nodes(const NodePtr& node, std::vector<const Node*>& order) {
  for (const auto& child : shown_children(*node)) number_nodes(child, order);
  order.push_back(node.get());
}

std::string attributes_line(const char* title, const Attributes& attributes) {
  return fmt::format("{} [{}]: [{}]\n", title, attributes.size(),
                     joined(attributes, ", ", [](const Attribute& attribute) { return to_string(attribute); }));
}

std::string formatted_tree(const NodePtr& plan) {
  const CodegenStages stages(plan);
  std::vector<const Node*> order;
  number_nodes(plan, order);
  const auto number = [&](const Node* node) { return std::ranges::find(order, node) - order.begin() + 1; };
  std::string text;
  draw_tree(
      plan, "", "",
      [&](const NodePtr& node) {
        return fmt::format("{}{} ({})", stages.of(*node) > 0 ? "* " : "", node_name(*node), number(node.get()));
      },
      text);
  for (const Node* node : order) {
    const int id = stages.of(*node);
    const std::string name = node_name(*node);
    text += fmt::format("\n({}) {}{}\n", number(node), name, id > 0 ? fmt::format(" [codegen id : {}]", id) : "");
    text += attributes_line("Output", node->output);
    const std::string arguments = node_line(*node).substr(name.size());
    if (!arguments.empty()) text += fmt::format("Arguments: {}\n", trim(arguments));
  }
  return text;
}

}  // namespace

std::string tree_string(const NodePtr& plan, const std::function<std::string(const NodePtr&)>& suffix) {
  std::set<NodePtr> drawn;
  return tree_with_subqueries(plan, suffix, drawn);
}

std::string formatted_string(const NodePtr& plan) {
  std::string text = formatted_tree(plan);
  std::set<NodePtr> shown;
  for_each_node_with_subqueries(plan, [&](const NodePtr& node) {
    for (const Subquery* subquery : subqueries_of(*node)) {
      if (shown.insert(subquery->plan).second)
        text += fmt::format("\n===== Subquery {} =====\n\n{}", subquery->number, formatted_tree(subquery->plan));
    }
  });
  return text;
}

std::vector<std::string> table_names(const NodePtr& plan) {
  std::set<std::string> names;
  for_each_node(plan, [&](const NodePtr& node) {
    if (const auto* scan = node->as<Scan>()) names.insert(scan->table->name);
    if (const auto* planned = node->as<Planned>()) {
      for (auto& name : table_names(planned->logical)) names.insert(std::move(name));
    }
  });
  return {names.begin(), names.end()};
}

}  // namespace joinsim
