#include "planner/propagate_empty.h"

#include "plan/join_keys.h"
#include "planner/restate.h"

namespace joinsim::planner {
namespace {

NodePtr no_rows(const NodePtr& node) { return make_node(Empty{node->output}); }

/// `kept`, with NULL in the join's other columns.
NodePtr padded(const NodePtr& join, const NodePtr& kept) {
  Project project{pass_through(join->output)};
  const IdSet present = ids_of(kept->output);
  for (auto& item : project.items) {
    if (!present.contains(item.as.id)) item.expr = literal({}, item.as.type);
  }
  return make_node(std::move(project), {kept});
}

NodePtr join_with_known_rows(const NodePtr& node, const RowKnowledge& known) {
  const Join& join = *node->as<Join>();
  const NodePtr& left = node->children[0];
  const NodePtr& right = node->children[1];
  if (join.type == JoinType::Existence) return known.is_empty(left) ? no_rows(node) : node;
  if (known.is_empty(left))
    return preserves(join.type, Side::Right) && !known.is_empty(right) ? padded(node, right) : no_rows(node);
  if (known.is_empty(right)) {
    if (join.type == JoinType::LeftAnti) return left;
    return preserves(join.type, Side::Left) ? padded(node, left) : no_rows(node);
  }
  if (!join.condition && is_left_existence(join.type) && known.has_rows(right))
    return join.type == JoinType::LeftSemi ? left : no_rows(node);
  return known.has_null_key(right) && null_aware_keys(*node) ? no_rows(node) : node;
}

NodePtr union_with_known_rows(const NodePtr& node, const RowKnowledge& known) {
  std::vector<NodePtr> inputs = node->children;
  std::erase_if(inputs, known.is_empty);
  return with_union_inputs(node, std::move(inputs));
}

}  // namespace

NodePtr propagate_empty(const NodePtr& plan, const RowKnowledge& known) {
  return transform_up(plan, [&](const NodePtr& node) {
    const auto follows_input = [&] { return known.is_empty(node->child()) ? no_rows(node) : node; };
    return match<NodePtr>(
        node->op, [&](const Join&) { return join_with_known_rows(node, known); },
        [&](const Union&) { return union_with_known_rows(node, known); },
        [&](const Planned& planned) {
          return planned.physical->is<Aggregate>() && known.is_empty(node) ? no_rows(node) : node;
        },
        [&](const Aggregate& aggregate) { return aggregate.keys.empty() ? node : follows_input(); },
        [&](const OneOf<Filter, Project, Expand, Sort, Limit, Generate, Window, GroupLimit, PythonEval, Coalesce,
                        Opaque, Hint, Exchange, Broadcast, QueryStage, ShuffleRead> auto&) { return follows_input(); },
        [&](const OneOf<Scan, Values, Sequence, Empty, Write> auto&) { return node; });
  });
}

}  // namespace joinsim::planner
