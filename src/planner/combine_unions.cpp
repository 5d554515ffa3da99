#include "planner/combine_unions.h"

#include <algorithm>
#include <set>

#include "plan/print.h"
#include "planner/restate.h"

namespace joinsim::planner {
namespace {

bool can_repeat(const Project& project) {
  return std::ranges::all_of(
      project.items, [](const NamedExpr& item) { return is_deterministic(item.expr) && !has_subquery(item.expr); });
}

NodePtr with_inputs_projected(const Node& projection, const Node& all, RuleContext& context) {
  std::vector<NodePtr> inputs;
  inputs.reserve(all.children.size());
  for (const NodePtr& input : all.children) {
    const std::vector<NamedExpr> renames = union_input_columns(all, input);
    Project own;
    IdSet taken;
    for (const NamedExpr& item : projection.as<Project>()->items) {
      const ExprPtr expr = substitute(item.expr, renames);
      const bool keeps_column = item.is_pass_through() && taken.insert(expr->column().id).second;
      own.items.push_back({expr, keeps_column ? expr->column() : context.like(item.as)});
    }
    inputs.push_back(make_node(std::move(own), {input}));
  }
  return make_node(Union{projection.output}, std::move(inputs));
}

/// The union whose repeated rows this node drops, or null.
NodePtr deduplicated_union(const NodePtr& node) {
  const auto* aggregate = node->as<Aggregate>();
  const bool is_distinct = aggregate != nullptr && aggregate->aggregates.empty() && node->child()->is<Union>() &&
                           aggregate->keys == node->child()->output;
  return is_distinct ? node->child() : nullptr;
}

/// `inner_union` gives the union that an input may be replaced by, or null.
NodePtr flattened(const NodePtr& all, const Rule& inner_union) {
  std::vector<NodePtr> inputs;
  for (const NodePtr& input : all->children) {
    const NodePtr inner = inner_union(input);
    const std::vector<NodePtr> own = inner ? flattened(inner, inner_union)->children : std::vector{input};
    inputs.insert(inputs.end(), own.begin(), own.end());
  }
  return with_children(all, std::move(inputs));
}

NodePtr union_beneath_distinct(const NodePtr& node, RuleContext& context) {
  if (node->is<Union>()) return node;
  const auto* project = node->as<Project>();
  if (project == nullptr) return deduplicated_union(node);
  const NodePtr inner = can_repeat(*project) ? union_beneath_distinct(node->child(), context) : nullptr;
  return inner ? with_inputs_projected(*node, *inner, context) : nullptr;
}

bool is_repeatable(const NodePtr& plan) {
  return !any_node(plan, [](const Node& node) { return !std::ranges::all_of(expressions_of(node), is_deterministic); });
}

const NodePtr& without_renaming(const NodePtr& node) {
  const bool renames =
      node->is<Project>() && std::ranges::equal(expressions_of(*node), columns(node->child()->output), same_expr);
  return renames ? without_renaming(node->child()) : node;
}

NodePtr without_equal_inputs(const NodePtr& all) {
  std::set<std::string> seen;
  std::vector<NodePtr> inputs = all->children;
  std::erase_if(inputs, [&](const NodePtr& input) {
    return is_repeatable(input) && !seen.insert(canonical_string(without_renaming(input))).second;
  });
  return with_union_inputs(all, std::move(inputs));
}

}  // namespace

NodePtr combine_unions(const NodePtr& plan, RuleContext& context) {
  return transform_down(plan, [&](const NodePtr& original) {
    const auto* project = original->as<Project>();
    const bool sinks = project != nullptr && original->child()->is<Union>() && can_repeat(*project);
    NodePtr node = sinks ? with_inputs_projected(*original, *original->child(), context) : original;
    if (!node->is<Union>()) return node;
    return flattened(node, [](const NodePtr& input) { return input->is<Union>() ? input : nullptr; });
  });
}

NodePtr combine_distinct_unions(const NodePtr& plan, RuleContext& context) {
  return transform_down(plan, [&](const NodePtr& node) {
    const NodePtr all = deduplicated_union(node);
    if (!all) return node;
    const NodePtr flat = flattened(all, [&](const NodePtr& input) { return union_beneath_distinct(input, context); });
    return with_children(node, {without_equal_inputs(flat)});
  });
}

}  // namespace joinsim::planner
