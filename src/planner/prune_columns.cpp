#include "planner/prune_columns.h"

#include <algorithm>

#include "planner/alias_nested_columns.h"
#include "planner/simplify_extractions.h"

namespace joinsim::planner {
namespace {

/// `node` with at least the needed columns, and as few others as it can drop without a new Project.
NodePtr pruned(const NodePtr& node, const IdSet& needed);

Attributes needed_of(Attributes output, const IdSet& needed) {
  std::erase_if(output, [&](const Attribute& attribute) { return !needed.contains(attribute.id); });
  return output;
}

NodePtr pruned_exactly(const NodePtr& node, const IdSet& needed) {
  const NodePtr result = pruned(node, needed);
  return projected(needed_of(result->output, needed), result);
}

IdSet with_references(IdSet needed, const Node& node) {
  for (const auto& expr : expressions_of(node)) add_references(expr, needed);
  return needed;
}

/// The node without the entries of one of its lists that nothing reads.
template <typename Kind>
NodePtr without_unread(const NodePtr& node, std::vector<NamedExpr> Kind::*list, const IdSet& needed) {
  const auto is_unread = [&](const NamedExpr& item) { return !needed.contains(item.as.id); };
  if (std::ranges::none_of(node->as<Kind>()->*list, is_unread)) return node;
  Kind op = *node->as<Kind>();
  std::erase_if(op.*list, is_unread);
  return with_operator(node, std::move(op));
}

NodePtr without_unread_copies(const NodePtr& node, const IdSet& needed) {
  const Expand& all = *node->as<Expand>();
  Expand lean{std::vector<Exprs>(all.projections.size()), needed_of(all.output, needed)};
  if (lean.output.size() == all.output.size()) return node;
  for (std::size_t p = 0; p < all.projections.size(); ++p) {
    for (std::size_t i = 0; i < all.output.size(); ++i) {
      if (needed.contains(all.output[i].id)) lean.projections[p].push_back(all.projections[p][i]);
    }
  }
  return with_operator(node, std::move(lean));
}

bool is_cheap(const ExprPtr& expr) {
  return expr->is<Attribute, Literal>() ||
         (expr->calls(Op::Field, Op::Subscript) && std::ranges::all_of(expr->args, is_cheap));
}

/// Inlining must not repeat a random draw or a costly expression.
bool can_inline(const Project& upper, const Project& lower) {
  return std::ranges::all_of(lower.items, [&](const NamedExpr& definition) {
    if (is_cheap(definition.expr)) return true;
    int uses = 0;
    for (const auto& item : upper.items) {
      for_each_part(item.expr,
                    [&](const Expr& part) { uses += part.is<Attribute>() && part.column() == definition.as ? 1 : 0; });
    }
    return (uses <= 1 || is_only_taken_apart(definition, upper)) && is_deterministic(definition.expr);
  });
}

NodePtr pruned_project(NodePtr node, const IdSet& needed) {
  node = without_unread(node, &Project::items, needed);
  node = with_children(node, {pruned(node->child(), with_references({}, *node))});
  if (const auto* lower = node->child()->as<Project>(); lower != nullptr && can_inline(*node->as<Project>(), *lower)) {
    Project merged = *node->as<Project>();
    for (auto& item : merged.items) item.expr = substitute(item.expr, lower->items);
    node = make_node(std::move(merged), node->child()->children);
  }
  return node->output == node->child()->output ? node->child() : node;
}

/// Inputs are matched by position, so each keeps exactly the columns that the Union keeps.
NodePtr pruned_union(const NodePtr& node, const IdSet& needed) {
  std::vector<NodePtr> inputs;
  for (const auto& input : node->children) {
    Attributes wanted;
    for (std::size_t i = 0; i < node->output.size(); ++i) {
      if (needed.contains(node->output[i].id)) wanted.push_back(input->output[i]);
    }
    inputs.push_back(projected(wanted, pruned(input, ids_of(wanted))));
  }
  const Attributes output = needed_of(node->output, needed);
  return output == node->output ? with_children(node, std::move(inputs)) : make_node(Union{output}, std::move(inputs));
}

NodePtr pruned(const NodePtr& node, const IdSet& needed) {
  // Each input keeps what the node reads of it, and what it hands on to those above.
  const auto with_pruned_inputs = [](const NodePtr& own, const IdSet& handed_on, auto prune) {
    const IdSet below = with_references(handed_on, *own);
    return map_children(own, [&](const NodePtr& child) { return prune(child, below); });
  };
  return match<NodePtr>(
      node->op, [&](const Project&) { return pruned_project(node, needed); },
      [&](const Union&) { return pruned_union(node, needed); },
      [&](const Write&) {
        return with_children(node,
                             {projected(node->child()->output, pruned(node->child(), ids_of(node->child()->output)))});
      },
      [&](const Aggregate&) {
        return with_pruned_inputs(without_unread(node, &Aggregate::aggregates, needed), {}, pruned_exactly);
      },
      [&](const Expand&) { return with_pruned_inputs(without_unread_copies(node, needed), {}, pruned_exactly); },
      [&](const Window&) {
        const NodePtr lean = without_unread(node, &Window::functions, needed);
        return lean->as<Window>()->functions.empty() ? pruned(node->child(), needed)
                                                     : with_pruned_inputs(lean, needed, pruned_exactly);
      },
      [&](const Filter&) {
        return with_pruned_inputs(node, needed, node->child()->is<Aggregate>() ? pruned_exactly : pruned);
      },
      [&](const OneOf<Join, Sort, Limit, Generate, GroupLimit, PythonEval, Coalesce, Opaque, Hint, Exchange, Broadcast,
                      QueryStage, ShuffleRead> auto&) { return with_pruned_inputs(node, needed, pruned_exactly); },
      [&](const OneOf<Scan, Values, Sequence, Empty, Planned> auto&) { return node; });
}

}  // namespace

NodePtr prune_columns(const NodePtr& plan, RuleContext& context) {
  return projected(plan->output, pruned(alias_nested_columns(plan, context), ids_of(plan->output)));
}

}  // namespace joinsim::planner
