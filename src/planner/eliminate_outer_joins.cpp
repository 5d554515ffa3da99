#include "planner/eliminate_outer_joins.h"

#include <algorithm>

#include "plan/evaluate.h"
#include "plan/join_keys.h"
#include "planner/calls.h"
#include "planner/infer_filters.h"
#include "planner/row_bounds.h"

namespace joinsim::planner {
namespace {

bool is_outer(const Join& join) {
  return join.type != JoinType::Inner && !is_left_existence(join.type) && !join.is_single;
}

/// Whether some condition on this side alone fails for a row that is padded with NULLs.
bool rejects_padding(const Exprs& conditions, const NodePtr& side) {
  const IdSet ids = ids_of(side->output);
  return std::ranges::any_of(conditions, [&](const ExprPtr& part) {
    if (!reads_only(part, ids) || !is_evaluable(part)) return false;
    const auto padded = constant_value(
        transform(part, [](const ExprPtr& leaf) { return leaf->is<Attribute>() ? literal({}, leaf->type) : leaf; }),
        false);
    return padded && !is_true(*padded);
  });
}

NodePtr with_stricter_join(const NodePtr& filter, RuleContext& context) {
  const NodePtr& node = filter->child();
  Join join = *node->as<Join>();
  Exprs conditions = constraints_of(filter, context);
  for (const auto& part : conjuncts(filter->as<Filter>()->condition)) conditions.push_back(part);
  const bool keeps_left = preserves(join.type, Side::Left) && !rejects_padding(conditions, node->children[1]);
  const bool keeps_right = preserves(join.type, Side::Right) && !rejects_padding(conditions, node->children[0]);
  const JoinType before = join.type;
  if (keeps_left) {
    join.type = keeps_right ? JoinType::FullOuter : JoinType::LeftOuter;
  } else {
    join.type = keeps_right ? JoinType::RightOuter : JoinType::Inner;
  }
  if (join.type == before) return filter;
  context.notes.emplace_back(note::OuterJoinNarrowed{join.number, before, join.type});
  return with_children(filter, {with_operator(node, std::move(join))});
}

/// A one-sided outer join does nothing if `parent` reads only its preserved side and cannot see repeated rows.
NodePtr without_idle_join(const NodePtr& parent, bool duplicates_are_harmless, RuleContext& context) {
  const NodePtr& node = parent->child();
  const auto* join = node->as<Join>();
  if (join == nullptr || !is_outer(*join) || join->type == JoinType::FullOuter) return parent;
  const Side kept = join->type == JoinType::LeftOuter ? Side::Left : Side::Right;
  const IdSet ids = ids_of(node->child(kept)->output);
  if (!std::ranges::all_of(expressions_of(*parent), [&](const ExprPtr& expr) { return reads_only(expr, ids); }))
    return parent;
  if (!duplicates_are_harmless && !is_unique_on(node->child(opposite(kept)), split_join_keys(*node).of(opposite(kept))))
    return parent;
  context.notes.emplace_back(note::OuterJoinRemoved{join->number});
  return with_children(parent, {node->child(kept)});
}

}  // namespace

NodePtr eliminate_outer_joins(const NodePtr& plan, RuleContext& context) {
  return transform_down(plan, [&](const NodePtr& node) {
    if (node->is<Filter>()) {
      const auto* join = node->child()->as<Join>();
      return join != nullptr && is_outer(*join) ? with_stricter_join(node, context) : node;
    }
    if (node->is<Project>()) return without_idle_join(node, false, context);
    if (!ignores_duplicates(*node)) return node;
    const NodePtr& child = node->child();
    const bool has_projection = child->is<Project>() && std::ranges::all_of(expressions_of(*child), is_deterministic);
    return has_projection ? with_children(node, {without_idle_join(child, true, context)})
                          : without_idle_join(node, true, context);
  });
}

}  // namespace joinsim::planner
