#include "planner/runtime_filters.h"

#include <algorithm>

#include "plan/join_keys.h"
#include "planner/restate.h"

namespace joinsim::planner {
namespace {

NodePtr join_with_key_filters(const NodePtr& node, const KeyFilter& make_filter) {
  if (!node->is<Join>()) return node;
  const JoinKeys keys = split_join_keys(*node);
  std::vector<NodePtr> children = node->children;
  for (std::size_t i = 0; i < keys.left.size(); ++i) {
    for (const Side side : {Side::Left, Side::Right}) {
      const ExprPtr filter = can_prune_side(*node->as<Join>(), side)
                                 ? make_filter(node, side, keys.of(side)[i], keys.of(opposite(side))[i])
                                 : nullptr;
      if (!filter) continue;
      NodePtr& child = children[position_of(side)];
      child = filtered({filter}, child);
      break;
    }
  }
  return with_children(node, std::move(children));
}

}  // namespace

bool can_prune_side(const Join& join, Side side) {
  return !join.is_cross && !preserves(join.type, side) &&
         (!is_left_existence(join.type) || join.type == JoinType::LeftSemi);
}

bool is_likely_selective(const ExprPtr& test) {
  if (test->calls(Op::Not)) return is_likely_selective(test->args[0]);
  if (test->calls(Op::And)) return std::ranges::any_of(test->args, is_likely_selective);
  if (test->calls(Op::Or)) return std::ranges::all_of(test->args, is_likely_selective);
  const bool matches_text =
      test->is<Call>() && test->args.size() > 1 && test->type == kBoolean && test->args[0]->type.is_string();
  return is_comparison(test->op()) || test->calls(Op::In, Op::InSet) || matches_text;
}

std::optional<Lineage> trace_to_scan(const ExprPtr& key, const NodePtr& node) {
  if (!key || !key->summary.reads_columns) return std::nullopt;
  if (const auto* project = node->as<Project>())
    return trace_to_scan(substitute_if_compact(key, project->items), node->child());
  if (node->is<Scan>()) return Lineage{key, node};
  for (const auto& child : node->children) {
    if (node->is<Union>() && key->is<Attribute>()) {
      if (auto found = trace_to_scan(for_union_input(key, *node, child), child)) return found;
    } else if (reads_only(key, ids_of(child->output))) {
      return trace_to_scan(key, child);
    }
  }
  return std::nullopt;
}

NodePtr with_key_filters(const NodePtr& plan, const KeyFilter& make_filter) {
  return transform_up(plan, [&](const NodePtr& node) { return join_with_key_filters(node, make_filter); });
}

}  // namespace joinsim::planner
