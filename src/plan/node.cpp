#include "plan/node.h"

#include <algorithm>

#include "core/overloaded.h"
#include "core/text.h"

namespace joinsim {
namespace {

Attributes extended(Attributes output, const std::vector<NamedExpr>& items) {
  for (const auto& item : items) output.push_back(item.as);
  return output;
}

Attributes join_output(const Join& join, Attributes output, const Attributes& right) {
  if (join.type == JoinType::Existence) output.push_back(join.exists);
  if (!is_left_existence(join.type)) output.insert(output.end(), right.begin(), right.end());
  return output;
}

/// A partial aggregate hands on buffers, and an average's buffer is a sum and a count.
Attributes aggregate_output(const Aggregate& aggregate) {
  Attributes output = extended(aggregate.keys, aggregate.aggregates);
  for (const auto& item : aggregate.aggregates) {
    if (aggregate.mode != Aggregate::Mode::Final && item.expr->op == Op::Avg)
      output.push_back({-item.as.id, "count", kLong});
  }
  return output;
}

Attributes derive_output(const Operator& op, const std::vector<NodePtr>& children) {
  const auto input = [&]() -> const Attributes& { return children[0]->output; };
  return std::visit(
      Overloaded{[](const Scan& scan) { return scan.all_columns; },
                 [](const Project& project) { return extended({}, project.items); },
                 [&](const Join& join) { return join_output(join, input(), children[1]->output); },
                 [](const Aggregate& aggregate) { return aggregate_output(aggregate); },
                 [](const Union& all) { return all.output; },
                 [&](const Generate& generate) {
                   return extended(input(), {{generate.generator, generate.element}});
                 },
                 [&](const Window& window) { return extended(input(), window.functions); },
                 [&](const PythonEval& python) { return extended(input(), python.calls); },
                 [](const Write&) { return Attributes(); }, [](const Empty& empty) { return empty.output; },
                 [](const Planned& planned) { return planned.logical->output; }, [&](const auto&) { return input(); }},
      op);
}

/// Calls `visit` on a reference to each expression slot of `op`, which may be const.
template <typename AnyOperator, typename Visit>
void visit_expressions(AnyOperator& any, Visit visit) {
  const auto each = [&](auto& list) {
    for (auto& item : list) {
      if constexpr (requires { item.expr; }) {
        visit(item.expr);
      } else {
        visit(item);
      }
    }
  };
  std::visit(
      [&](auto& op) {
        if constexpr (requires { op.condition; }) visit(op.condition);
        if constexpr (requires { op.partition_filter; }) visit(op.partition_filter);
        if constexpr (requires { op.generator; }) visit(op.generator);
        if constexpr (requires { op.items; }) each(op.items);
        if constexpr (requires { op.left_keys; }) each(op.left_keys), each(op.right_keys);
        if constexpr (requires { op.aggregates; }) {
          each(op.aggregates);
        } else if constexpr (requires { op.keys; }) {
          each(op.keys);
        }
        if constexpr (requires { op.order; }) each(op.order);
        if constexpr (requires { op.partition_by; }) each(op.partition_by), each(op.order_by);
        if constexpr (requires { op.functions; }) each(op.functions);
        if constexpr (requires { op.calls; }) each(op.calls);
        if constexpr (requires { op.clustered_by; }) each(op.clustered_by);
        if constexpr (requires { op.partitioning; }) each(op.partitioning.keys);
      },
      any);
}

}  // namespace

NodePtr make_node(Operator op, std::vector<NodePtr> children, NodePtr logical) {
  Attributes output = derive_output(op, children);
  return std::make_shared<Node>(Node{std::move(op), std::move(children), std::move(output), std::move(logical)});
}

NodePtr with_children(const NodePtr& node, std::vector<NodePtr> children) {
  return children == node->children ? node : make_node(node->op, std::move(children), node->logical);
}

NodePtr with_operator(const NodePtr& node, Operator op) {
  if (!std::holds_alternative<Scan>(op)) return make_node(std::move(op), node->children, node->logical);
  return std::make_shared<Node>(Node{std::move(op), {}, node->output, node->logical});
}

NodePtr filtered(const Exprs& conditions, const NodePtr& child) {
  return conditions.empty() ? child : make_node(Filter{conjunction(conditions)}, {child});
}

NodePtr projected(const Attributes& output, const NodePtr& child) {
  return output == child->output ? child : make_node(Project{pass_through(output)}, {child});
}

NodePtr map_children(const NodePtr& node, const Rule& rule) {
  std::vector<NodePtr> children;
  children.reserve(node->children.size());
  for (const auto& child : node->children) children.push_back(rule(child));
  return with_children(node, std::move(children));
}

NodePtr transform_up(const NodePtr& node, const Rule& rule) {
  return rule(map_children(node, [&](const NodePtr& child) { return transform_up(child, rule); }));
}

NodePtr transform_down(const NodePtr& node, const Rule& rule) {
  return map_children(rule(node), [&](const NodePtr& child) { return transform_down(child, rule); });
}

void for_each_node(const NodePtr& node, const std::function<void(const NodePtr&)>& visit) {
  for (const auto& child : node->children) for_each_node(child, visit);
  visit(node);
}

bool any_node(const NodePtr& node, const std::function<bool(const Node&)>& test) {
  return test(*node) || std::ranges::any_of(node->children, [&](const auto& child) { return any_node(child, test); });
}

Exprs expressions_of(const Node& node) {
  Exprs found;
  if (const auto* aggregate = node.as<Aggregate>()) found = columns(aggregate->keys);
  visit_expressions(node.op, [&](const ExprPtr& expr) {
    if (expr) found.push_back(expr);
  });
  return found;
}

NodePtr map_expressions(const NodePtr& node, const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  Exprs rewritten;
  bool changed = false;
  visit_expressions(node->op, [&](const ExprPtr& expr) {
    rewritten.push_back(expr ? rewrite(expr) : expr);
    changed = changed || rewritten.back() != expr;
  });
  if (!changed) return node;
  Operator op = node->op;
  auto next = rewritten.begin();
  visit_expressions(op, [&](ExprPtr& expr) { expr = *next++; });
  return with_operator(node, std::move(op));
}

std::map<std::string, DataType> user_functions(const NodePtr& plan) {
  std::map<std::string, DataType> functions;
  for_each_node(plan, [&](const NodePtr& node) {
    for (const ExprPtr& expression : expressions_of(*node)) {
      contains(expression, [&](const Expr& expr) {
        if (expr.subquery) functions.merge(user_functions(expr.subquery));
        if (expr.op == Op::Function) functions[lower(expr.name)] = expr.type;
        return false;
      });
    }
  });
  return functions;
}

bool preserves(JoinType type, Side side) {
  if (type == JoinType::FullOuter) return true;
  if (side == Side::Right) return type == JoinType::RightOuter;
  return type == JoinType::LeftOuter || type == JoinType::LeftAnti || type == JoinType::Existence;
}

bool is_left_existence(JoinType type) { return type >= JoinType::LeftSemi; }

}  // namespace joinsim
