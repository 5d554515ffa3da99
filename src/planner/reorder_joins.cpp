#include "planner/reorder_joins.h"

#include <algorithm>

#include "planner/inner_run.h"

namespace joinsim::planner {
namespace {

/// ExtractFiltersAndInnerJoins: down the left side only.
void flatten_left(const NodePtr& node, InnerRun& run) {
  if (const auto* join = as_reorderable(node)) {
    flatten_left(node->child(), run);
    run.inputs.push_back({node->children[1], join->number, join->is_cross});
    add_conditions(join->condition, run);
  } else if (node->is<Filter>() && as_reorderable(node->child()) != nullptr) {
    flatten_left(node->child(), run);
    add_conditions(node->as<Filter>()->condition, run);
  } else {
    run.inputs.push_back({node});
  }
}

/// Keeps the written order, except to put off a needless cross product.
NodePtr without_needless_products(const NodePtr& node, RuleContext& context) {
  InnerRun run;
  flatten_left(node, run);
  NodePtr result = run.inputs[0].plan;
  bool moved = false;
  for (std::vector<JoinInput> rest(run.inputs.begin() + 1, run.inputs.end()); !rest.empty();) {
    auto next = std::ranges::find_if(rest, [&](const JoinInput& input) {
      return std::ranges::any_of(run.conditions, [&](const ExprPtr& part) { return links(part, result, input.plan); });
    });
    if (next == rest.end()) next = rest.begin();
    if (next != rest.begin()) context.notes.emplace_back(note::ProductAvoided{next->number, rest[0].number});
    moved = moved || next != rest.begin();
    result = joined_on(result, *next, run.conditions);
    rest.erase(next);
  }
  return moved ? projected(node->output, filtered(run.conditions, result)) : node;
}

}  // namespace

NodePtr reorder_joins(const NodePtr& plan, RuleContext& context) {
  const auto is_run = [](const NodePtr& node) {
    return as_reorderable(node->is<Filter>() ? node->child() : node) != nullptr;
  };
  const std::function<NodePtr(const NodePtr&, bool)> visit = [&](const NodePtr& node, bool is_inside) {
    const NodePtr result = is_run(node) && !is_inside ? without_needless_products(node, context) : node;
    return map_children(result,
                        [&](const NodePtr& child) { return visit(child, is_run(result) && child == result->child()); });
  };
  return visit(plan, false);
}

}  // namespace joinsim::planner
