#include "planner/propagate_constants.h"

#include <algorithm>

#include "plan/evaluate.h"

namespace joinsim::planner {
namespace {

using Constants = std::vector<NamedExpr>;

bool fixes_a_column(const ExprPtr& test) {
  return test->calls(Op::Equal, Op::NullSafeEqual) && test->args[0]->is<Attribute>() && test->args[1]->is<Literal>();
}

/// Spark 3.5 leaves every equality with a constant alone. Later releases keep one for each column.
NodePtr with_equalities_applied(const NodePtr& filter, SparkVersion version) {
  const Exprs given = conjuncts(filter->as<Filter>()->condition);
  Constants constants;
  Exprs sources;
  for (const ExprPtr& part : given) {
    if (!fixes_a_column(part)) continue;
    const Attribute& fixed = part->args[0]->column();
    const bool is_first = std::ranges::find(constants, fixed, &NamedExpr::as) == constants.end();
    if (is_first) constants.push_back({part->args[1], fixed});
    if (is_first || version == SparkVersion::V3_5) sources.push_back(part);
  }
  if (constants.empty()) return filter;
  Exprs parts = given;
  for (ExprPtr& part : parts) {
    if (has_subquery(part) || contains_expr(sources, part)) continue;
    part = transform(
        part, [&](const ExprPtr& test) { return is_comparison(test->op()) ? substitute(test, constants) : test; });
  }
  return parts == given ? filter : filtered(parts, filter->child());
}

/// Adds to `above` the node's columns that are constant.
NodePtr with_constants_written(const NodePtr& original, SparkVersion version, Constants& above) {
  Constants read, handed_on;
  const auto* join = original->as<Join>();
  Side side = Side::Left;
  NodePtr node = map_children(original, [&](const NodePtr& child) {
    Constants own;
    NodePtr result = with_constants_written(child, version, own);
    read.insert(read.end(), own.begin(), own.end());
    if (join == nullptr || !preserves(join->type, opposite(side)))
      handed_on.insert(handed_on.end(), own.begin(), own.end());
    side = Side::Right;
    return result;
  });
  if (node->is<Union>()) return node;
  // A shuffle's keys must stay columns for the operators above to make use of it.
  if (!read.empty() && !node->is<Exchange>())
    node =
        map_expressions(node, [&](const ExprPtr& expr) { return has_subquery(expr) ? expr : substitute(expr, read); });
  if (const auto* project = node->as<Project>()) {
    std::ranges::copy_if(project->items, std::back_inserter(above),
                         [](const NamedExpr& item) { return item.expr->is<Literal>(); });
    return node;
  }
  for (NamedExpr& constant : handed_on) {
    if (std::ranges::find(node->output, constant.as) != node->output.end()) above.push_back(std::move(constant));
  }
  return node->is<Filter>() ? with_equalities_applied(node, version) : node;
}

NodePtr without_constant_keys(const NodePtr& node) {
  Aggregate aggregate = *node->as<Aggregate>();
  const std::vector<NamedExpr>& beneath = node->child()->as<Project>()->items;
  Project result{pass_through(node->output)};
  for (NamedExpr& item : result.items) {
    const auto defined = std::ranges::find(beneath, item.as, &NamedExpr::as);
    if (aggregate.keys.size() < 2 || !item.as.name.starts_with("_groupingexpression") || defined == beneath.end() ||
        defined->expr->summary.reads_columns || !is_evaluable(defined->expr))
      continue;
    std::erase(aggregate.keys, item.as);
    item.expr = defined->expr;
  }
  if (aggregate.keys.size() == node->as<Aggregate>()->keys.size()) return node;
  return make_node(std::move(result), {with_operator(node, std::move(aggregate))});
}

}  // namespace

NodePtr propagate_constants(const NodePtr& plan, RuleContext& context) {
  Constants unused;
  return with_constants_written(plan, context.conf.version(), unused);
}

NodePtr remove_constant_groups(const NodePtr& plan, RuleContext& /*context*/) {
  return transform_up(plan, [](const NodePtr& node) {
    return node->is<Aggregate>() && node->child()->is<Project>() ? without_constant_keys(node) : node;
  });
}

}  // namespace joinsim::planner
