#include "plan/node.h"

#include <algorithm>

#include "core/overloaded.h"

namespace joinsim {
namespace {

Attributes extended(Attributes output, const std::vector<NamedExpr>& items) {
  output.reserve(output.size() + items.size());
  for (const auto& item : items) output.push_back(item.as);
  return output;
}

Attributes join_output(const Join& join, const Attributes& left, const Attributes& right) {
  Attributes output;
  output.reserve(left.size() + right.size());
  output.assign(left.begin(), left.end());
  if (join.type == JoinType::Existence) output.push_back(join.exists);
  if (!is_left_existence(join.type)) output.insert(output.end(), right.begin(), right.end());
  return output;
}

/// A partial aggregate hands on its functions' states. One field stands for the result, and another for the rest.
Attributes aggregate_output(const Aggregate& aggregate) {
  Attributes output = extended(aggregate.keys, aggregate.aggregates);
  if (aggregate.mode == Aggregate::Mode::Final) return output;
  for (const auto& item : aggregate.aggregates) {
    const AggregateState& state = item.expr->function()->state;
    const bool is_its_result = state.grows() ? item.as.type.kind == Kind::Array : state.bytes <= 8;
    // A sum of wide decimals also notes whether it is still empty, since NULL there means an overflow.
    if (item.expr->calls(Op::Sum) && item.as.type.is_wide_decimal()) {
      output.push_back({-item.as.id, "isEmpty", kBoolean});
      continue;
    }
    if (is_its_result) continue;
    output.push_back(item.expr->calls(Op::Avg)
                         ? Attribute{-item.as.id, "count", kLong}
                         : Attribute{-item.as.id, "buf", state.grows() ? array_of(kLong) : kBinary});
  }
  return output;
}

Attributes derive_output(const Operator& op, const std::vector<NodePtr>& children) {
  const auto input = [&]() -> const Attributes& { return children[0]->output; };
  return match<Attributes>(
      op, [](const Scan& scan) { return scan.all_columns; },
      [](const Project& project) { return extended({}, project.items); },
      [&](const Join& join) { return join_output(join, input(), children[1]->output); },
      [](const Aggregate& aggregate) { return aggregate_output(aggregate); },
      [](const OneOf<Values, Expand, Union, Empty> auto& own) { return own.output; },
      [](const Sequence& sequence) { return Attributes{sequence.id}; },
      [&](const Generate& generate) {
        Attributes output = extended(input(), pass_through(generate.elements));
        std::erase_if(output, [&](const Attribute& attribute) { return generate.unrequired.contains(attribute.id); });
        return output;
      },
      [&](const Window& window) { return extended(input(), window.functions); },
      [&](const PythonEval& python) { return extended(input(), python.calls); },
      [](const Write&) { return Attributes(); }, [](const Planned& planned) { return planned.logical->output; },
      [&](const OneOf<Filter, Sort, Limit, GroupLimit, Coalesce, Opaque, Hint, Exchange, Broadcast, QueryStage,
                      ShuffleRead> auto&) { return input(); });
}

/// Calls `visit` on each of the operator's expressions, some of which may be null.
template <typename Visit>
void visit_expressions(const Operator& op, Visit visit) {
  const auto each = [&](const auto&... lists) {
    const auto one = Overloaded{[&](const ExprPtr& expr) { visit(expr); },
                                [&](const OneOf<NamedExpr, SortKey> auto& item) { visit(item.expr); }};
    (std::ranges::for_each(lists, one), ...);
  };
  match(
      op, [&](const Scan& scan) { visit(scan.partition_filter); },
      [&](const Filter& filter) { visit(filter.condition); }, [&](const Project& project) { each(project.items); },
      [&](const Join& join) {
        visit(join.condition);
        each(join.left_keys, join.right_keys);
      },
      [&](const Aggregate& aggregate) { each(aggregate.aggregates); },
      [&](const OneOf<Sort, Broadcast> auto& own) { each(own.keys); }, [&](const Limit& limit) { each(limit.order); },
      [&](const Generate& generate) { visit(generate.generator); },
      [&](const Window& window) { each(window.partition_by, window.order_by, window.functions); },
      [&](const GroupLimit& limit) { each(limit.partition_by, limit.order_by); },
      [&](const PythonEval& python) { each(python.calls); }, [&](const Opaque& opaque) { each(opaque.clustered_by); },
      [&](const Exchange& exchange) { each(exchange.partitioning.keys); },
      [&](const Expand& expand) {
        for (const Exprs& projection : expand.projections) each(projection);
      },
      [](const OneOf<Values, Sequence, Union, Coalesce, Write, Empty, Hint, QueryStage, ShuffleRead, Planned> auto&) {
      });
}

}  // namespace

double Sequence::rows() const {
  const Int128 span = (Int128{end} - start) * (step > 0 ? 1 : -1), stride = step > 0 ? step : -Int128{step};
  const Int128 count = span > 0 ? (span + stride - 1) / stride : 0;
  return static_cast<double>(count);
}

std::vector<NamedExpr> Expand::items(std::size_t projection) const {
  std::vector<NamedExpr> named;
  named.reserve(output.size());
  for (std::size_t i = 0; i < output.size(); ++i) named.push_back({projections[projection][i], output[i]});
  return named;
}

bool Aggregate::holds_objects() const {
  return std::ranges::any_of(aggregates, [](const NamedExpr& item) {
    return item.expr->function()->state.holds != AggregateState::Holds::FixedFields;
  });
}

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

Attributes output_as_read(const Node& node) {
  Attributes output = node.output;
  const auto* scan = (node.is<Filter>() ? *node.child() : node).as<Scan>();
  for (std::size_t i = 0; scan != nullptr && i < scan->pruned_columns.size(); ++i)
    std::ranges::replace(output, scan->pruned_columns[i], scan->pruned_columns[i]);
  return output;
}

NodePtr filtered(const Exprs& conditions, const NodePtr& child) {
  return conditions.empty() ? child : make_node(Filter{conjunction(conditions)}, {child});
}

NodePtr projected(const Attributes& output, const NodePtr& child) {
  return output == child->output ? child : make_node(Project{pass_through(output)}, {child});
}

NodePtr map_children(const NodePtr& node, const Rule& rule) {
  std::vector<NodePtr> children;
  for (std::size_t i = 0; i < node->children.size(); ++i) {
    NodePtr child = rule(node->children[i]);
    if (child == node->children[i]) continue;
    if (children.empty()) children = node->children;
    children[i] = std::move(child);
  }
  return children.empty() ? node : make_node(node->op, std::move(children), node->logical);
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

NodePtr map_expressions(const NodePtr& node, const ExprRule& rewrite) {
  Exprs rewritten;
  bool changed = false;
  visit_expressions(node->op, [&](const ExprPtr& expr) {
    rewritten.push_back(expr ? rewrite(expr) : expr);
    changed = changed || rewritten.back() != expr;
  });
  if (!changed) return node;
  Operator op = node->op;
  auto next = rewritten.begin();
  // The operator is our own copy, so its expressions may be changed in place.
  visit_expressions(op, [&](const ExprPtr& expr) { const_cast<ExprPtr&>(expr) = *next++; });
  return with_operator(node, std::move(op));
}

std::map<std::string, DataType> user_functions(const NodePtr& plan) {
  std::map<std::string, DataType> functions;
  for_each_node(plan, [&](const NodePtr& node) {
    for (const ExprPtr& expression : expressions_of(*node)) {
      for_each_part(expression, [&](const Expr& expr) {
        if (const NodePtr inner = subquery_of(expr)) functions.merge(user_functions(inner));
        if (const auto* call = expr.as<UserCall>()) functions[call->name] = expr.type;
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

bool is_left_existence(JoinType type) {
  return type == JoinType::LeftSemi || type == JoinType::LeftAnti || type == JoinType::Existence;
}

}  // namespace joinsim
