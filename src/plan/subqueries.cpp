#include "plan/subqueries.h"

#include <algorithm>
#include <map>
#include <set>

namespace joinsim {
namespace {

bool holds_plan(const ExprPtr& expr) { return has_subquery(expr) || expr->summary.has_constant_subquery; }

void visit_with_subqueries(const NodePtr& plan, const std::function<void(const NodePtr&)>& visit,
                           std::set<NodePtr>& seen) {
  for_each_node(plan, [&](const NodePtr& node) {
    for (const Subquery* subquery : subqueries_of(*node)) {
      if (seen.insert(subquery->plan).second) visit_with_subqueries(subquery->plan, visit, seen);
    }
    visit(node);
  });
}

/// A runtime filter's source is a part of the plan too, so what has been rewritten is remembered.
class SubqueryRewriter {
 public:
  explicit SubqueryRewriter(const ExprRule& rule) : rule_(rule) {}

  NodePtr of(const NodePtr& node) {
    if (const auto found = nodes_.find(node); found != nodes_.end()) return found->second;
    const NodePtr below = map_children(node, [&](const NodePtr& child) { return of(child); });
    return nodes_[node] = map_expressions(below, [&](const ExprPtr& expr) { return of(expr); });
  }

 private:
  ExprPtr of(const ExprPtr& expr) {
    if (!holds_plan(expr)) return expr;
    if (const auto found = exprs_.find(expr); found != exprs_.end()) return found->second;
    ExprPtr result = map_args(expr, [&](const ExprPtr& arg) { return of(arg); });
    if (const NodePtr inner = subquery_of(*result); inner && of(inner) != inner)
      result = with_subquery(*result, of(inner));
    return exprs_[expr] = result->is<Subquery>() ? rule_(result) : result;
  }

  const ExprRule& rule_;
  std::map<NodePtr, NodePtr> nodes_;
  std::map<ExprPtr, ExprPtr> exprs_;
};

void add_outer_references(const Exprs& exprs, Attributes& found) {
  for (const ExprPtr& expr : exprs) {
    if (!reads_outer(expr)) continue;
    const auto* own = expr->as<OuterReference>();
    if (own != nullptr && std::ranges::find(found, own->column) == found.end()) found.push_back(own->column);
    add_outer_references(expr->args, found);
  }
}

/// What the right side of a lateral join reads from outside is that join's left side.
void add_outer_references(const Node& node, Attributes& found) {
  const bool is_lateral = node.is<Join>() && node.as<Join>()->is_lateral;
  for (std::size_t i = 0; i < (is_lateral ? 1 : node.children.size()); ++i)
    add_outer_references(*node.children[i], found);
  add_outer_references(expressions_of(node), found);
}

}  // namespace

std::vector<const Subquery*> subqueries_of(const Node& node) {
  std::vector<const Subquery*> found;
  for (const ExprPtr& expr : expressions_of(node)) {
    if (!holds_plan(expr)) continue;
    for_each_part(expr, [&](const Expr& part) {
      if (part.is<Subquery>()) found.push_back(part.as<Subquery>());
    });
  }
  return found;
}

NodePtr with_subquery_plans(const NodePtr& node, const std::function<NodePtr(const Subquery&)>& plan_of) {
  const ExprRule replace = [&](const ExprPtr& part) {
    return part->is<Subquery>() ? with_subquery(*part, plan_of(*part->as<Subquery>())) : part;
  };
  return map_expressions(node, [&](const ExprPtr& expr) { return holds_plan(expr) ? transform(expr, replace) : expr; });
}

void for_each_node_with_subqueries(const NodePtr& plan, const std::function<void(const NodePtr&)>& visit) {
  std::set<NodePtr> seen;
  visit_with_subqueries(plan, visit, seen);
}

NodePtr transform_subqueries(const NodePtr& plan, const ExprRule& rule) { return SubqueryRewriter(rule).of(plan); }

Attributes outer_references(const Exprs& exprs) {
  Attributes found;
  add_outer_references(exprs, found);
  return found;
}

Attributes outer_references(const NodePtr& plan) {
  Attributes found;
  add_outer_references(*plan, found);
  return found;
}

ExprPtr substitute_outer(const ExprPtr& expr, const std::vector<NamedExpr>& definitions) {
  if (!reads_outer(expr)) return expr;
  const auto* own = expr->as<OuterReference>();
  if (own == nullptr) return map_args(expr, [&](const ExprPtr& arg) { return substitute_outer(arg, definitions); });
  const auto found = std::ranges::find(definitions, own->column, &NamedExpr::as);
  return found == definitions.end() ? expr : found->expr;
}

ExprPtr outer_reference(const Attribute& column) { return make_expr(OuterReference{column}, column.type); }

}  // namespace joinsim
