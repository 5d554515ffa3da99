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
  std::vector<JoinInput>& inputs = run.inputs;
  IdSet joined = ids_of(inputs[0].plan->output);
  bool moved = false;
  for (auto place = inputs.begin() + 1; place != inputs.end(); ++place) {
    const auto next = std::find_if(place, inputs.end(), [&](const JoinInput& input) {
      const Link link(joined, input.plan);
      return std::ranges::any_of(run.conditions, [&](const ExprPtr& part) { return link.is_made_by(part); });
    });
    if (next != place && next != inputs.end()) {
      context.notes.emplace_back(note::ProductAvoided{next->number, place->number});
      std::rotate(place, next, next + 1);
      moved = true;
    }
    joined.merge(ids_of(place->plan->output));
  }
  if (!moved) return node;
  NodePtr result = inputs[0].plan;
  for (std::size_t i = 1; i < inputs.size(); ++i) result = joined_on(result, inputs[i], run.conditions);
  return projected(node->output, filtered(run.conditions, result));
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
