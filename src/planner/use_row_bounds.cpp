#include "planner/use_row_bounds.h"

#include <algorithm>

#include "planner/calls.h"

namespace joinsim::planner {
namespace {

NodePtr without_idle_limit(const NodePtr& node, const RowsOfStage& of_stage) {
  Limit limit = *node->as<Limit>();
  const double most = most_rows(node->child(), of_stage);
  if (limit.rows == 0 || (limit.offset > 0 && most <= limit.offset)) return make_node(Empty{node->output});
  if (limit.offset == 0 && most <= limit.rows) return node->child();
  const auto* inner = node->child()->as<Limit>();
  if (inner == nullptr || inner->scope != limit.scope) return node;
  limit.rows = std::min(limit.rows, inner->rows - limit.offset);
  limit.offset += inner->offset;
  return make_node(std::move(limit), node->child()->children);
}

}  // namespace

NodePtr eliminate_limits(const NodePtr& plan, const RowsOfStage& of_stage) {
  return transform_up(
      plan, [&](const NodePtr& node) { return node->is<Limit>() ? without_idle_limit(node, of_stage) : node; });
}

NodePtr optimize_one_row_plans(const NodePtr& plan, const RowsOfStage& of_stage) {
  return transform_up(plan, [&](const NodePtr& node) {
    if (const auto* sort = node->as<Sort>()) {
      const double most = (sort->global ? most_rows : most_rows_per_partition)(node->child(), of_stage);
      return most <= 1 ? node->child() : node;
    }
    const auto* aggregate = node->as<Aggregate>();
    if (aggregate == nullptr || !only_groups(*aggregate) || most_rows(node->child(), of_stage) > 1) return node;
    return projected(node->output, node->child());
  });
}

}  // namespace joinsim::planner
